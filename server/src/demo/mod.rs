//! Takes a sample task from start to close through the real server, and prints what comes back.

mod client;
mod sample;

use crate::output::{Exit, print, render};
use client::Client;
use serde_json::{Value, json};
use std::path::PathBuf;
use std::process::ExitCode;
use std::{fs, io};
use tower_lsp_server::gen_lsp_types::Uri;

pub fn run() -> ExitCode {
    match Demo::prepare().and_then(Demo::play) {
        Ok(()) => Exit::Success.into(),
        Err(error) => {
            eprintln!("The demo could not go on: {error}");
            Exit::CouldNotRun.into()
        }
    }
}

struct Demo {
    root: PathBuf,
    client: Client,
}

/// How a command in the demo is meant to end.
#[derive(PartialEq)]
enum Expect {
    Success,
    Refusal,
}

impl Demo {
    fn prepare() -> io::Result<Self> {
        let root = dunce::canonicalize(tempfile::Builder::new().prefix("ambit-demo-").tempdir()?.keep())?;
        sample::create(&root)?;
        Ok(Self { client: Client::start(&root)?, root })
    }

    fn play(mut self) -> io::Result<()> {
        print(&format!(
            "A sample repository is in {}.\nEach indented line below is an answer of `ambit lsp`.\n",
            self.root.display()
        ));
        self.client.request("initialize", json!({ "rootUri": self.uri(""), "capabilities": {} }))?;
        self.client.notify("initialized", json!({}))?;
        // Unattended, so that the demo also runs where an agent starts it.
        self.client.request(
            "workspace/executeCommand",
            json!({ "command": "ambit.init", "arguments": [{ "unattended": true }] }),
        )?;

        step("1. Start the task. It may change src/lib.rs, and has two criteria.");
        self.command("ambit.start", Expect::Success)?;
        self.lenses()?;

        step("2. An agent wanders off and edits src/billing.rs. The stray edit is flagged.");
        self.write(sample::BYSTANDER, &sample::BILLING.replace("* 2", "* 3"))?;
        self.diagnostics(sample::BYSTANDER, "out-of-scope")?;

        step("3. It says \"done\". Close runs the proofs itself, and is refused.");
        self.command("ambit.close", Expect::Refusal)?;

        step("4. The stray edit is undone. The first criterion's test fails, as it should.");
        self.write(sample::BYSTANDER, sample::BILLING)?;
        self.command("ambit.verify", Expect::Refusal)?;
        self.lenses()?;

        step("5. The fix is made in src/lib.rs. Now the test passes.");
        self.write(sample::SOURCE, sample::LIMITED)?;
        self.command("ambit.verify", Expect::Success)?;
        self.lenses()?;

        step("6. One more edit, and the evidence is stale.");
        self.write(sample::SOURCE, &sample::LIMITED.replace("nth > 5", "nth >= 6"))?;
        self.diagnostics(sample::TASK, "stale-evidence")?;
        self.lenses()?;

        step("7. Close runs what is stale, and the task is closed with a receipt.");
        self.command("ambit.close", Expect::Success)?;
        self.lenses()?;

        let root = self.root.display();
        let program = std::env::current_exe()?;
        step("The sample's second task is ready for you. With Ambit's plugin installed (docs/editors.md), open it:");
        print(&format!("  code {root} {root}/{0}\n  nvim {root}/{0}\n", sample::NEXT_TASK));
        print(&format!("or stay in the terminal:\n  cd {root} && {} start\n", program.display()));
        self.client.stop()
    }

    fn uri(&self, path: &str) -> String {
        Uri::from_file_path(self.root.join(path)).expect("the root is absolute").into()
    }

    fn write(&self, path: &str, text: &str) -> io::Result<()> {
        fs::write(self.root.join(path), text)
    }

    fn command(&mut self, name: &str, expected: Expect) -> io::Result<()> {
        let answer = self.client.request("workspace/executeCommand", json!({ "command": name }))?;
        print_answer(&format!("{name} → ok: {}", answer["ok"]));
        print_answer(text(&answer["message"]));
        for problem in answer["problems"].as_array().into_iter().flatten() {
            print_answer(&format!("[{}] {}", text(&problem["code"]), text(&problem["message"])));
        }
        if answer["ok"] != (expected == Expect::Success) {
            return Err(io::Error::other(format!("{name} did not end as it should")));
        }
        Ok(())
    }

    fn diagnostics(&mut self, path: &str, code: &str) -> io::Result<()> {
        let uri = self.uri(path);
        self.client.wait_until(|client| {
            client.diagnostics.get(&uri).is_some_and(|all| all.iter().any(|diagnostic| diagnostic["code"] == code))
        })?;
        for diagnostic in &self.client.diagnostics[&uri] {
            let line = diagnostic["range"]["start"]["line"].as_u64().unwrap_or(0) + 1;
            let cause = text(&diagnostic["message"]).lines().next().unwrap_or_default();
            print_answer(&format!("{path}:{line} [{}] {cause}", text(&diagnostic["code"])));
        }
        Ok(())
    }

    fn lenses(&mut self) -> io::Result<()> {
        let lenses = self
            .client
            .request("textDocument/codeLens", json!({ "textDocument": { "uri": self.uri(sample::TASK) } }))?;
        let titles: Vec<&str> =
            lenses.as_array().into_iter().flatten().map(|lens| text(&lens["command"]["title"])).collect();
        print_answer(&format!("lenses: {}", titles.join(" | ")));
        Ok(())
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn step(what: &str) {
    print(&format!("\n{}\n", render::bold(what)));
}

fn print_answer(answer: &str) {
    print(&render::indented("     ", anstyle::Style::new(), answer));
}
