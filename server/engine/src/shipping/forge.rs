//! Pull requests, through `gh`.

use super::Shipper;
use crate::error::{Doing, Result};
use crate::runner::is_on_path;
use crate::scratch::Scratch;
use ambit_core::decide::shipment::PullRequest;
use ambit_core::runner::Ending;

use serde_json::Value;

/// GitHub refuses a body of more than 65,536 characters.
const BODY_LENGTH: usize = 60_000;
const NOT_LOGGED_IN: i32 = 4;

impl Shipper<'_> {
    /// Opens the branch's pull request, or brings the one that is open up to date.
    pub(super) fn offer(&mut self, branch: &str, request: &PullRequest) -> Result<()> {
        let PullRequest { base, title, body, is_draft } = request;
        let state = if *is_draft { "draft pull request" } else { "pull request" };
        let retry = self.retry.clone();
        let left = |cause: &str| {
            format!("{cause} Left to do: a {state} from {branch} into {base}. With gh, `{retry}` opens it.")
        };
        if !is_on_path("gh") {
            self.left.push(left("gh is not installed."));
            return Ok(());
        }
        let listed = self.try_run(
            "gh",
            &[
                "pr",
                "list",
                "--head",
                branch,
                "--state",
                "all",
                "--json",
                "url,state,isDraft,isCrossRepository,headRefOid",
            ],
        )?;
        if listed.ending == Ending::Exited(NOT_LOGGED_IN) || listed.output.contains("known GitHub host") {
            self.left.push(left("gh is not logged in to this remote's host."));
            return Ok(());
        }
        let found = listed.output.lines().find_map(|line| serde_json::from_str::<Vec<Value>>(line).ok());
        let found = found.filter(|_| listed.has_passed()).ok_or_else(|| self.failure("list pull requests", &listed))?;
        let own = found.iter().filter(|it| it["isCrossRepository"] != true);
        let tip = self.repo.resolve_commit(&format!("refs/heads/{branch}"))?.map(|tip| tip.to_string());
        if own.clone().any(|it| it["state"] == "MERGED" && it["headRefOid"].as_str() == tip.as_deref()) {
            return Ok(());
        }
        let scratch = Scratch::new()?;
        let file = scratch.path().join("body.md");
        let rest = if body.len() > BODY_LENGTH { "\n\n… (cut short; `ambit report` has the rest)" } else { "" };
        std::fs::write(&file, [&body[..body.floor_char_boundary(BODY_LENGTH)], rest].concat()).doing("write", &file)?;
        let body = format!("--body-file={}", file.display());
        let Some((open, url)) = own.filter(|it| it["state"] == "OPEN").find_map(|it| Some((it, it["url"].as_str()?)))
        else {
            let words = [
                "pr",
                "create",
                "--head",
                branch,
                "--base",
                base,
                &format!("--title={title}"),
                &body,
                &format!("--draft={is_draft}"),
            ];
            let made = self.run("open the pull request", "gh", &words)?;
            self.done.push(format!("Opened the {state} {}", made.output.split_whitespace().last().unwrap_or_default()));
            return Ok(());
        };
        self.run("update the pull request", "gh", &["pr", "edit", url, &body])?;
        if open["isDraft"] == true && !is_draft {
            self.run("mark the pull request ready", "gh", &["pr", "ready", url])?;
            self.done.push(format!("Marked the pull request ready: {url}"));
        } else {
            self.done.push(format!("Updated the pull request {url}"));
        }
        Ok(())
    }
}
