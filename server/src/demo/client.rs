//! A language client that is just large enough for the demo.

use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(300);
const METHOD_NOT_FOUND: i32 = -32601;

pub struct Client {
    server: Child,
    messages: Receiver<Value>,
    requests: u64,
    /// The diagnostics that the server last published for each URI.
    pub diagnostics: BTreeMap<String, Vec<Value>>,
}

impl Client {
    /// Starts this very program as a language server.
    pub fn start(root: &Path) -> io::Result<Self> {
        let mut server = Command::new(std::env::current_exe()?)
            .arg("lsp")
            .current_dir(root)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let mut output = BufReader::new(server.stdout.take().expect("stdout is piped"));
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            while let Some(message) = read_message(&mut output) {
                if sender.send(message).is_err() {
                    break;
                }
            }
        });
        Ok(Self { server, messages, requests: 0, diagnostics: BTreeMap::new() })
    }

    pub fn notify(&mut self, method: &str, params: Value) -> io::Result<()> {
        self.send(json!({ "method": method, "params": params }))
    }

    pub fn request(&mut self, method: &str, params: Value) -> io::Result<Value> {
        self.requests += 1;
        self.send(json!({ "id": self.requests, "method": method, "params": params }))?;
        loop {
            let mut message = self.receive()?;
            if message["id"] == self.requests && message["method"].is_null() {
                return message
                    .get_mut("result")
                    .map(Value::take)
                    .ok_or_else(|| io::Error::other(format!("{method} failed")));
            }
        }
    }

    pub fn wait_until(&mut self, holds: impl Fn(&Self) -> bool) -> io::Result<()> {
        while !holds(self) {
            self.receive()?;
        }
        Ok(())
    }

    pub fn stop(mut self) -> io::Result<()> {
        self.request("shutdown", Value::Null)?;
        self.notify("exit", Value::Null)?;
        self.server.wait()?;
        Ok(())
    }

    fn send(&mut self, mut message: Value) -> io::Result<()> {
        message["jsonrpc"] = "2.0".into();
        if message["params"].is_null()
            && let Some(fields) = message.as_object_mut()
        {
            fields.remove("params");
        }
        let body = message.to_string();
        write!(self.server.stdin.as_mut().expect("stdin is piped"), "Content-Length: {}\r\n\r\n{body}", body.len())
    }

    fn receive(&mut self) -> io::Result<Value> {
        let message =
            self.messages.recv_timeout(PATIENCE).map_err(|_| io::Error::other("the server stopped answering"))?;
        if message["method"] == "textDocument/publishDiagnostics" {
            let params = &message["params"];
            let uri = params["uri"].as_str().unwrap_or_default();
            let diagnostics = params["diagnostics"].as_array().cloned().unwrap_or_default();
            self.diagnostics.insert(uri.into(), diagnostics);
        } else if message["method"].is_string() && !message["id"].is_null() {
            let error = json!({ "code": METHOD_NOT_FOUND, "message": "the demo has no window" });
            self.send(json!({ "id": message["id"], "error": error }))?;
        }
        Ok(message)
    }
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let headers: Vec<String> = output.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = headers.iter().find_map(|header| header.strip_prefix("Content-Length: ")?.parse().ok())?;
    serde_json::from_reader(output.take(length)).ok()
}
