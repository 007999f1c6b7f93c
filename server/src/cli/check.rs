//! `ambit check`, in each of its formats.

use super::flags::{Check, Format};
use super::{REFUSED, Reply, render};
use ambit_core::basics::text::{count, markdown};
use ambit_core::problem::{Code, Problem};
use ambit_core::pull_request::{Rerun, Review};
use ambit_engine::use_case;
use ambit_engine::use_case::Session;
use ambit_engine::{Error, Result};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;

const NOT_IN_A_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn run(session: &Session, check: &Check, json: bool) -> Result<(Reply, u8)> {
    let mut review = match &check.base {
        Some(base) => use_case::check_pull_request(session, base, check.require_task)?,
        None => Review { problems: use_case::check(&session.store)?.problems, ..Review::default() },
    };
    // Reports are uploaded and shown to others. What the runs printed goes only to the job's own log.
    let shareable = review.problems.iter().map(Problem::without_output).collect();
    let with_output = std::mem::replace(&mut review.problems, shareable);
    let format = if json { Format::Json } else { check.format };
    if format != Format::Text {
        let _ = anstream::stderr().write_all(output_of_runs(&with_output).as_bytes());
    }
    check.summary.iter().try_for_each(|file| save(file, &summary(&review), true))?;
    check.sarif.iter().try_for_each(|file| save(file, &format!("{:#}\n", sarif(&review)), false))?;
    let reply = match format {
        Format::Json => {
            let mut value = json!(review);
            (value["ok"], value["message"]) = (review.problems.is_empty().into(), verdict(&review).into());
            Reply::Json(value)
        }
        Format::Sarif => Reply::Json(sarif(&review)),
        Format::Markdown => Reply::Text(summary(&review), String::new()),
        Format::Github => Reply::Text(annotations(&review), String::new()),
        Format::Text => Reply::Text(
            if check.base.is_some() { text(&review) } else { String::new() },
            render::problems(&with_output, None),
        ),
    };
    Ok((reply, if review.problems.is_empty() { 0 } else { REFUSED }))
}

/// Each line has a bar before it, so that none is taken for a command to the CI runner.
fn output_of_runs(problems: &[Problem]) -> String {
    let lines = problems.iter().filter(|it| it.output_at.is_some()).flat_map(|it| it.message.lines());
    render::lines(&lines.map(|line| format!("| {line}\n")).collect::<String>())
}

fn save(file: &Path, text: &str, appends: bool) -> Result<()> {
    let opened = std::fs::File::options().create(true).write(true).append(appends).truncate(!appends).open(file);
    let written = opened.and_then(|mut file| file.write_all(text.as_bytes()));
    written.map_err(|error| {
        Error::failed(
            format!("Ambit could not write {}: {error}.", file.display()),
            "Give a file in a folder that exists.",
        )
    })
}

fn verdict(review: &Review) -> String {
    match review.problems.len() {
        0 => format!("The check passed, with {} proven.", count(review.tasks.len(), "task", "tasks")),
        problems => format!("The check failed, with {}.", count(problems, "problem", "problems")),
    }
}

fn mark(rerun: &Rerun) -> &'static str {
    if rerun.holds { "✓" } else { "✗" }
}

fn text(review: &Review) -> String {
    let row = |rerun: &Rerun| {
        format!("{} {}: {}", mark(rerun), rerun.name, rerun.evidence.lines().next().unwrap_or_default())
    };
    let mut lines = vec![];
    for task in &review.tasks {
        lines.push(format!("{} ({})", task.title, task.id));
        for criterion in &task.criteria {
            lines.push(format!("  {}: {}", criterion.id, criterion.text));
            lines.extend(criterion.proofs.iter().map(|proof| format!("    {}", row(proof))));
        }
    }
    lines.extend((!review.gates.is_empty()).then(|| "Gates".to_owned()));
    lines.extend(review.gates.iter().map(|gate| format!("  {}", row(gate))));
    lines.extend((!review.notices.is_empty()).then(|| "For the reviewer".to_owned()));
    lines.extend(review.notices.iter().map(|notice| format!("  • {}", notice.message)));
    lines.push(verdict(review));
    render::lines(&lines.join("\n"))
}

fn summary(review: &Review) -> String {
    let mut text = format!("## Ambit\n\n{}\n", verdict(review));
    let mut section =
        |heading: &str, rows: String| text.extend((!rows.is_empty()).then(|| format!("\n### {heading}\n\n{rows}")));
    let problem = |it: &Problem| {
        format!("- `{}` {} {}\n", it.code.name(), markdown(&it.place().unwrap_or_default()), markdown(&it.to_string()))
    };
    section("Problems", review.problems.iter().map(problem).collect());
    for task in &review.tasks {
        let mut rows = "| | Criterion | Proof | Evidence |\n|---|---|---|---|\n".to_owned();
        for (criterion, proof) in task.criteria.iter().flat_map(|it| it.proofs.iter().map(move |proof| (it, proof))) {
            let cells = [&format!("{}: {}", criterion.id, criterion.text), &proof.name, &proof.evidence]
                .map(|cell| markdown(cell));
            rows += &format!("| {} | {} |\n", mark(proof), cells.join(" | "));
        }
        section(&markdown(&format!("{} ({})", task.title, task.id)), rows);
    }
    section(
        "Gates",
        review
            .gates
            .iter()
            .map(|it| format!("- {} {}: {}\n", mark(it), markdown(&it.name), markdown(&it.evidence)))
            .collect(),
    );
    section("For the reviewer", review.notices.iter().map(|it| format!("- {}\n", markdown(&it.message))).collect());
    text
}

/// GitHub's workflow commands. Users' text is only ever inside one, where it can't start another.
fn annotations(review: &Review) -> String {
    let data = |text: &str| {
        text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A").replace(char::is_control, "\u{fffd}")
    };
    let property = |name: &str, text: &str| format!(",{name}={}", data(text).replace(':', "%3A").replace(',', "%2C"));
    let mut text = String::new();
    for it in &review.problems {
        let file = it.path.as_ref().map(|path| property("file", path.as_str())).unwrap_or_default();
        let line = it.lines.map(|lines| format!(",line={}", lines.first)).unwrap_or_default();
        text += &format!("::error title=Ambit {}{file}{line}::{}\n", it.code.name(), data(&it.to_string()));
    }
    for it in &review.notices {
        let file = it.path.as_ref().map(|path| property("file", path.as_str())).unwrap_or_default();
        text += &format!("::notice title=Ambit {}{file}::{}\n", it.kind, data(&it.message));
    }
    text + &verdict(review) + "\n"
}

fn sarif(review: &Review) -> Value {
    let notices = review
        .notices
        .iter()
        .map(|it| (it.kind, "note", Problem { path: it.path.clone(), ..Problem::new(Code::Unproven, &it.message) }));
    let all: Vec<_> = review.problems.iter().map(|it| (it.code.name(), "error", it.clone())).chain(notices).collect();
    let result = |(rule, level, problem): &(&str, &str, Problem)| {
        // GitHub drops a result that has no place.
        let problem = problem.clone().or_in_config();
        let uri = percent_encode(&problem.path.clone().unwrap_or_default().to_bytes(), NOT_IN_A_URI).to_string();
        let place = json!({ "artifactLocation": { "uri": uri }, "region": { "startLine": problem.lines.map_or(1, |lines| lines.first) } });
        let text = problem.to_string().replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
        json!({ "ruleId": rule, "level": level, "message": { "text": text }, "locations": [{ "physicalLocation": place }] })
    };
    let rules: Vec<Value> =
        all.iter().map(|(rule, ..)| rule).collect::<BTreeSet<_>>().iter().map(|id| json!({ "id": id })).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "Ambit", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "results": all.iter().map(result).collect::<Vec<_>>(),
        }],
    })
}
