//! A client of `ambit mcp`.

use super::{Sandbox, text};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

pub struct McpClient {
    server: Child,
    input: ChildStdin,
    output: Lines<BufReader<ChildStdout>>,
}

impl McpClient {
    pub fn connect(repo: &Sandbox) -> Self {
        let mut server = repo.command("ambit").arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let input = server.stdin.take().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut client = Self { server, input, output };
        let about = json!({ "name": "test", "version": "1" });
        client.ask("initialize", json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about }));
        writeln!(client.input, "{}", json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })).unwrap();
        client
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        writeln!(self.input, "{}", json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })).unwrap();
        self.output.next().unwrap().unwrap().parse::<Value>().unwrap()["result"].take()
    }

    /// Calls a tool, whose answer must have these words.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value, words: &str) -> Result<(), Value> {
        let answer = self.ask("tools/call", json!({ "name": tool, "arguments": arguments }));
        assert!(text(&answer["content"][0]["text"]).contains(words), "{answer}");
        if answer["isError"] == true { Err(answer) } else { Ok(()) }
    }

    pub fn disconnect(mut self) {
        drop(self.input);
        assert!(self.server.wait().unwrap().success());
    }
}
