//! Pull requests, through `gh`.

use super::Shipper;
use crate::error::{Doing, Result};
use crate::process::Ran;
use crate::runner::is_on_path;
use crate::scratch::Scratch;
use ambit_core::decide::forge::{ListedRequest, RequestStep, body_that_fits, request_step};
use ambit_core::decide::shipment::PullRequest;
use ambit_core::runner::Ending;
use std::fs;
use std::path::Path;

const NOT_LOGGED_IN: i32 = 4;

impl Shipper<'_> {
    /// Opens the branch's pull request, or brings the one that is open up to date.
    pub(super) fn offer(&mut self, branch: &str, request: &PullRequest) -> Result<()> {
        if !is_on_path("gh") {
            self.leave_request_to_user("gh is not installed.", branch, request);
            return Ok(());
        }
        let listing =
            self.try_run("gh", &["pr", "list", "--head", branch, "--state", "all", "--json", ListedRequest::FIELDS])?;
        if listing.ending == Ending::Exited(NOT_LOGGED_IN) || listing.output.contains("known GitHub host") {
            self.leave_request_to_user("gh is not logged in to this remote's host.", branch, request);
            return Ok(());
        }
        let Some(existing) = parse_listing(&listing) else {
            return Err(self.failure("list pull requests", &listing).into());
        };
        let tip = self.repo.resolve_commit(&format!("refs/heads/{branch}"))?;
        let Some(step) = request_step(request, &existing, tip.as_ref()) else { return Ok(()) };

        let scratch = Scratch::new()?;
        let body_option = write_body(&scratch.path().join("body.md"), &request.body)?;
        match step {
            RequestStep::Open => self.open_request(branch, request, &body_option)?,
            RequestStep::Update { url } => {
                self.update_body(url, &body_option)?;
                self.done.push(format!("Updated the pull request {url}"));
            }
            RequestStep::UpdateAndMarkReady { url } => {
                self.update_body(url, &body_option)?;
                self.run("mark the pull request ready", "gh", &["pr", "ready", url])?;
                self.done.push(format!("Marked the pull request ready: {url}"));
            }
        }
        Ok(())
    }

    fn open_request(&mut self, branch: &str, request: &PullRequest, body_option: &str) -> Result<()> {
        let title = format!("--title={}", request.title);
        let draft = format!("--draft={}", request.is_draft);
        let create = ["pr", "create", "--head", branch, "--base", &request.base, &title, body_option, &draft];
        let created = self.run("open the pull request", "gh", &create)?;
        let url = created.output.split_whitespace().last().unwrap_or_default();
        self.done.push(format!("Opened the {} {url}", kind_of(request)));
        Ok(())
    }

    fn update_body(&self, url: &str, body_option: &str) -> Result<()> {
        self.run("update the pull request", "gh", &["pr", "edit", url, body_option])?;
        Ok(())
    }

    fn leave_request_to_user(&mut self, cause: &str, branch: &str, request: &PullRequest) {
        let wanted = format!("a {} from {branch} into {}", kind_of(request), request.base);
        self.left.push(format!("{cause} Left to do: {wanted}. With gh, `{}` opens it.", self.retry));
    }
}

/// The JSON is on one line, and gh may print warnings round it.
fn parse_listing(listing: &Ran) -> Option<Vec<ListedRequest>> {
    if !listing.has_passed() {
        return None;
    }
    listing.output.lines().find_map(|line| serde_json::from_str(line).ok())
}

/// Writes `body` to `file`, and returns the option that has gh read it from there.
fn write_body(file: &Path, body: &str) -> Result<String> {
    fs::write(file, body_that_fits(body)).doing("write", file)?;
    Ok(format!("--body-file={}", file.display()))
}

fn kind_of(request: &PullRequest) -> &'static str {
    if request.is_draft { "draft pull request" } else { "pull request" }
}
