//! As much of GitHub's API as `gh pr` and `gh issue` need, on loopback. It is their proxy, so nothing goes elsewhere.

use super::{Sandbox, text};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

#[derive(Clone, Default)]
pub struct Forge(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    requests: Vec<Value>,
    issues: Vec<Value>,
    is_down: bool,
}

impl Forge {
    /// Returns the sandbox with `gh` logged in to it.
    pub fn serve(repo: &Sandbox) -> (Self, Sandbox) {
        let (forge, listener) = (Self::default(), TcpListener::bind("127.0.0.1:0").unwrap());
        let (own, address) = (forge.clone(), format!("http://{}", listener.local_addr().unwrap()));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let forge = own.clone();
                std::thread::spawn(move || forge.converse(stream));
            }
        });
        let env = [
            ("HTTP_PROXY", address.as_str()),
            ("HTTPS_PROXY", &address),
            ("GH_HOST", "github.localhost"),
            ("GH_REPO", "github.localhost/acme/letters"),
            ("GH_TOKEN", "none"),
            ("DO_NOT_TRACK", "1"),
        ];
        (forge, env.iter().fold(repo.clone(), |repo, (name, value)| repo.with(name, value)))
    }

    /// Each pull request as `head → base`, and `(draft)` if it is one.
    pub fn requests(&self) -> Vec<String> {
        let row = |it: &Value| {
            format!(
                "{} → {}{}",
                text(&it["headRefName"]),
                text(&it["baseRefName"]),
                if it["isDraft"] == true { " (draft)" } else { "" }
            )
        };
        self.0.lock().unwrap().requests.iter().map(row).collect()
    }

    pub fn body(&self, at: usize) -> String {
        text(&self.0.lock().unwrap().requests[at]["body"]).to_owned()
    }

    /// Issues are numbered from 1.
    pub fn file_issue(&self, title: &str, body: &str) {
        let issues = &mut self.0.lock().unwrap().issues;
        let number = issues.len() + 1;
        let url = format!("http://github.localhost/acme/letters/issues/{number}");
        issues.push(json!({ "__typename": "Issue", "number": number, "url": url, "title": title, "body": body }));
    }

    pub fn set_down(&self, is_down: bool) {
        self.0.lock().unwrap().is_down = is_down;
    }

    fn converse(&self, mut stream: TcpStream) {
        let mut reader = BufReader::new(stream.try_clone().unwrap());
        let headers: Vec<String> =
            reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let length = headers.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
        let asked: Value = serde_json::from_reader(reader.take(length.unwrap_or(0))).unwrap_or_default();
        let (status, body) = self
            .answer(&asked)
            .map_or((502, json!({ "message": "Bad Gateway" })), |data| (200, json!({ "data": data })));
        let body = body.to_string();
        let _ = write!(
            stream,
            "HTTP/1.1 {status} X\r\nContent-Type: application/json\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
    }

    fn answer(&self, asked: &Value) -> Option<Value> {
        let mut state = self.0.lock().unwrap();
        let words = asked["query"].as_str().filter(|_| !state.is_down)?.split(|c: char| !c.is_alphanumeric());
        let name = words.skip_while(|word| !matches!(*word, "query" | "mutation")).nth(1)?;
        if name == "IssueByNumber" {
            let issue = state.issues.iter().find(|it| it["number"] == asked["variables"]["number"])?;
            return Some(json!({ "repository": { "hasIssuesEnabled": true, "issue": issue } }));
        }
        let (given, all) = (&asked["variables"], &mut state.requests);
        let input = &given["input"];
        Some(match name {
            "PullRequestList" | "PullRequestForBranch" => {
                let head = if given["headBranch"].is_null() { &given["headRefName"] } else { &given["headBranch"] };
                let nodes: Vec<&Value> = all.iter().filter(|it| it["headRefName"] == *head).collect();
                json!({ "repository": { "pullRequests": { "nodes": nodes } } })
            }
            "RepositoryInfo" => {
                let owner = json!({ "login": "acme" });
                json!({ "repository": { "id": "R", "name": "letters", "owner": owner, "viewerPermission": "WRITE", "defaultBranchRef": { "name": "main" } } })
            }
            "PullRequestCreate" => {
                let number = all.len() + 1;
                let url = format!("http://github.localhost/acme/letters/pull/{number}");
                all.push(json!({
                    "id": number.to_string(), "number": number, "url": url, "state": "OPEN", "isDraft": input["draft"] == true,
                    "headRefName": input["headRefName"], "baseRefName": input["baseRefName"], "title": input["title"], "body": input["body"],
                }));
                json!({ "createPullRequest": { "pullRequest": { "id": number.to_string(), "url": url } } })
            }
            "PullRequestByNumber" => {
                json!({ "repository": { "pullRequest": all.iter().find(|it| it["number"] == given["pr_number"])? } })
            }
            "PullRequestUpdate" | "PullRequestReadyForReview" => {
                let own = all.iter_mut().find(|it| it["id"] == input["pullRequestId"])?;
                if name == "PullRequestUpdate" {
                    own["body"] = input["body"].clone()
                } else {
                    own["isDraft"] = false.into()
                }
                json!({})
            }
            _ => json!({}),
        })
    }
}
