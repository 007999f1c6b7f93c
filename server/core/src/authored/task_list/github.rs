//! A GitHub issue, as `gh issue view` gives it. A stranger may have written it, so all of it is only text.

use super::{ItemCriterion, criteria, dependencies};
use crate::authored::layout::{Layout, Line};
use crate::authored::yaml::Reader;
use crate::basics::path::RepoPath;
use crate::basics::text::unify_line_ends;
use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
pub struct Issue {
    pub title: String,
    #[serde(default)]
    body: String,
    pub url: String,
}

impl Issue {
    /// The fields to ask `gh` for.
    pub const FIELDS: &str = "title,body,url";

    /// What `gh` takes for the issue that a user typed, if they typed a URL or `#12`.
    pub fn reference(typed: &str) -> Option<&str> {
        let typed = typed.trim();
        if let Some(number) = typed.strip_prefix('#') {
            return if is_number(number) { Some(number) } else { None };
        }
        let url = typed.split(['#', '?']).next()?.trim_end_matches('/');
        number_in(url).map(|_| url)
    }

    /// Gh may print warnings round the JSON.
    pub fn in_output(output: &str) -> Option<Self> {
        let mut starts = output.match_indices('{').map(|(start, _)| &output[start..]);
        starts.find_map(|json| serde_json::Deserializer::from_str(json).into_iter().next()?.ok())
    }

    /// The issue as the free text of its task quotes it, in the first block of code.
    pub fn quoted_in(description: &str) -> Self {
        let mut lines = description.lines().skip_while(|line| !line.starts_with("```"));
        let fence = lines.next().unwrap_or_default().trim_end_matches(char::is_alphabetic);
        let body: Vec<&str> = lines.take_while(|line| line.trim_end() != fence).collect();
        Self { body: body.join("\n"), ..Self::default() }
    }

    /// The body as GitHub shows it, which is without its comments.
    pub fn text(&self) -> String {
        let lines: Vec<String> = self.lines().into_iter().map(|line| line.text).collect();
        lines.join("\n").trim().to_owned()
    }

    /// Outside the criteria, a box that is ticked, or that speaks of its writer, is a form's "I have searched".
    pub fn criteria(&self) -> Vec<ItemCriterion> {
        let is_about_the_writer =
            |text: &str| ["I ", "I'", "I’", "Yes"].iter().any(|it| text.trim_start().starts_with(it));
        criteria::read(&self.lines(), |_, checkbox| !checkbox.is_ticked && !is_about_the_writer(checkbox.text))
    }

    /// The URLs of the issues that it says that it depends on.
    pub fn dependencies(&self) -> Vec<String> {
        let text = self.text().to_lowercase();
        let all_issues = self.url.rsplit_once('/').map_or("", |(all_issues, _)| all_issues);
        let mut urls = vec![];
        for after in dependencies::after_waiting_phrases(&text) {
            let words = after.split([' ', '\n', ',', '.', ':', ')', '*']).filter(|word| !["", "and"].contains(word));
            let numbers = words.map_while(|word| word.strip_prefix('#')).filter(|number| is_number(number));
            urls.extend(numbers.map(|number| format!("{all_issues}/{number}")));
        }
        urls
    }

    fn lines(&self) -> Vec<Line> {
        let no_path = RepoPath::default();
        // The first line keeps a rule at the top of the body from opening front matter.
        let mut lines =
            Layout::of(&format!("<!-- -->\n{}\n", unify_line_ends(&self.body)), &mut Reader::new(&no_path)).body;
        // A link's definition that nothing uses is another way to write a comment.
        lines.retain(|line| !line.text.starts_with("[//]:") && !line.text.starts_with("[comment]:"));
        lines
    }
}

/// The number of the issue at a URL, unless that is no issue's.
pub fn number_in(url: &str) -> Option<&str> {
    let parts: Vec<&str> = url.strip_prefix("https://").or(url.strip_prefix("http://"))?.split('/').collect();
    let is_name =
        |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:".contains(c));
    match parts[..] {
        [host, owner, repository, "issues", number] if [host, owner, repository].into_iter().all(is_name) => {
            if is_number(number) {
                Some(number)
            } else {
                None
            }
        }
        _ => None,
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
