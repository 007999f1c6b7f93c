//! Which remote a feature is published to, and what becomes of a branch's pull request there.

use super::shipment::PullRequest;
use crate::basics::id::ObjectId;
use serde::Deserialize;
use std::collections::BTreeSet;

/// The remote that is used when there are several.
pub const USUAL_REMOTE: &str = "origin";

/// GitHub refuses a body of more than 65,536 characters.
const BODY_LENGTH: usize = 60_000;

/// A pull request that exists already, as `gh pr list` gives it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ListedRequest {
    url: String,
    state: String,
    is_draft: bool,
    is_cross_repository: bool,
    head_ref_oid: Option<String>,
}

/// What is to be done about a branch's pull request.
#[derive(Debug, PartialEq)]
pub enum RequestStep<'a> {
    Open,
    Update { url: &'a str },
    UpdateAndMarkReady { url: &'a str },
}

impl ListedRequest {
    /// The fields to ask `gh` for.
    pub const FIELDS: &str = "url,state,isDraft,isCrossRepository,headRefOid";
}

pub fn remote_to_use(remotes: &BTreeSet<String>) -> Option<&String> {
    if remotes.len() == 1 { remotes.first() } else { remotes.get(USUAL_REMOTE) }
}

/// The branch that the remote has `offered` as its default, or else `main`, unless there is only a `master`.
pub fn default_branch<E>(offered: String, has_branch: impl Fn(&str) -> Result<bool, E>) -> Result<String, E> {
    if !offered.is_empty() {
        return Ok(offered);
    }
    let has_only_master = !has_branch("main")? && has_branch("master")?;
    Ok(if has_only_master { "master" } else { "main" }.to_owned())
}

/// `listed` has every request from a branch of this name. There is no step if one was merged at the branch's `tip`.
pub fn request_step<'a>(
    wanted: &PullRequest,
    listed: &'a [ListedRequest],
    tip: Option<&ObjectId>,
) -> Option<RequestStep<'a>> {
    // A fork may have a branch of the same name.
    let mut own = listed.iter().filter(|request| !request.is_cross_repository);
    let tip = tip.map(ObjectId::as_str);
    if own.clone().any(|request| request.state == "MERGED" && request.head_ref_oid.as_deref() == tip) {
        return None;
    }
    let Some(open) = own.find(|request| request.state == "OPEN" && !request.url.is_empty()) else {
        return Some(RequestStep::Open);
    };
    if open.is_draft && !wanted.is_draft {
        return Some(RequestStep::UpdateAndMarkReady { url: &open.url });
    }
    Some(RequestStep::Update { url: &open.url })
}

/// As much of a pull request's body as the forge takes.
pub fn body_that_fits(body: &str) -> String {
    let mut text = body[..body.floor_char_boundary(BODY_LENGTH)].to_owned();
    if body.len() > BODY_LENGTH {
        text += "\n\n… (cut short; `ambit report` has the rest)";
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn the_only_remote_is_used_or_else_origin() {
        let used = |names: &[&str]| remote_to_use(&names.iter().map(|name| (*name).to_owned()).collect()).cloned();
        assert_eq!(used(&["fork"]).unwrap(), "fork");
        assert_eq!(used(&["fork", "origin"]).unwrap(), "origin");
        assert_eq!(used(&["fork", "upstream"]), None);
    }

    #[test]
    fn the_default_branch_is_master_only_if_nothing_else_says() {
        let default = |offered: &str, branches: &[&str]| {
            default_branch::<()>(offered.to_owned(), |name| Ok(branches.contains(&name))).unwrap()
        };
        assert_eq!(default("trunk", &["main"]), "trunk");
        assert_eq!(default("", &["main", "master"]), "main");
        assert_eq!(default("", &["master"]), "master");
        assert_eq!(default("", &[]), "main");
    }

    #[test]
    fn an_open_request_is_updated_and_one_that_was_merged_as_it_is_needs_nothing() {
        let tip = ObjectId::parse(&"1".repeat(40)).unwrap();
        let ready = PullRequest { base: "main".into(), title: String::new(), body: String::new(), is_draft: false };
        let draft = PullRequest { is_draft: true, ..ready.clone() };
        let open_draft = json!({ "state": "OPEN", "url": "u", "isDraft": true });
        let cases = [
            (&ready, open_draft.clone(), Some(RequestStep::UpdateAndMarkReady { url: "u" })),
            (&draft, open_draft, Some(RequestStep::Update { url: "u" })),
            (&draft, json!({ "state": "OPEN", "url": "u" }), Some(RequestStep::Update { url: "u" })),
            (&ready, json!({ "state": "OPEN", "url": "u", "isCrossRepository": true }), Some(RequestStep::Open)),
            (&ready, json!({ "state": "CLOSED", "url": "u", "headRefOid": tip }), Some(RequestStep::Open)),
            (&ready, json!({ "state": "MERGED", "headRefOid": "2".repeat(40) }), Some(RequestStep::Open)),
            (&ready, json!({ "state": "MERGED", "headRefOid": tip }), None),
        ];
        for (wanted, json, expected) in cases {
            let listed = [ListedRequest::deserialize(&json).unwrap()];
            assert_eq!(request_step(wanted, &listed, Some(&tip)), expected, "{json}");
        }
    }

    #[test]
    fn a_long_body_is_cut_short_and_says_so() {
        assert_eq!(body_that_fits("Short."), "Short.");
        let cut = body_that_fits(&"é".repeat(70_000));
        assert!(cut.len() < 65_536 && cut.ends_with("has the rest)"));
    }
}
