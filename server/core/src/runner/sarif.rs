//! Reads the results of a SARIF 2.1.0 log.

use super::linters::{Place, Row, items, word};
use crate::problem::Severity;
use serde_json::Value;

/// How many bases a relative address may be stacked on. More than this is a circle.
const MOST_BASES: usize = 16;
const SECURITY_LABELS: &[&str] = &["security", "cwe", "bandit", "gosec", "gitleaks", "secret"];

pub(super) fn is_log(value: &Value) -> bool {
    value.get("runs").is_some()
}

/// The error says why the results can't be taken for all that there are.
pub(super) fn rows(log: &Value) -> Result<Vec<Row>, String> {
    if items(&log["runs"]).is_empty() {
        return Err("it has no run".into());
    }
    let mut rows = vec![];
    for run in items(&log["runs"]) {
        require_complete(run)?;
        rows.extend(items(&run["results"]).iter().filter(|result| is_open(result)).map(|result| row(run, result)));
    }
    Ok(rows)
}

fn require_complete(run: &Value) -> Result<(), String> {
    for invocation in items(&run["invocations"]) {
        let lists = ["toolExecutionNotifications", "toolConfigurationNotifications"];
        if let Some(error) = lists.iter().flat_map(|list| items(&invocation[list])).find(|it| it["level"] == "error") {
            return Err(format!("the tool reports an error of its own: {}", word(&error["message"]["text"])));
        }
        if invocation["executionSuccessful"] == false {
            return Err("the tool says that its run failed".into());
        }
    }
    if !items(&run["externalPropertyFileReferences"]["results"]).is_empty() {
        return Err("it keeps results in other files, which Ambit does not read".into());
    }
    if !run["results"].is_array() {
        return Err("a run has no list of results, so the tool did not get as far as looking".into());
    }
    Ok(())
}

/// A suppression that is under review, or was rejected, leaves a result open.
fn is_open(result: &Value) -> bool {
    let suppressions = items(&result["suppressions"]);
    let is_accepted = |suppression: &Value| suppression["status"].as_str().is_none_or(|status| status == "accepted");
    let is_suppressed = !suppressions.is_empty() && suppressions.iter().all(is_accepted);
    let is_no_problem = ["pass", "informational", "notApplicable"].contains(&word(&result["kind"]));
    !is_suppressed && !is_no_problem && result["baselineState"] != "absent"
}

fn row(run: &Value, result: &Value) -> Row {
    let component = component_of(run, result);
    let rule = rule_of(component, result);
    let tool = word(&run["tool"]["driver"]["name"]).to_lowercase();
    let id =
        [&result["ruleId"], &result["rule"]["id"], &rule["id"]].into_iter().find_map(Value::as_str).unwrap_or_default();
    let labels = format!("{tool} {id} {} {}", rule["properties"], result["properties"]).to_lowercase();
    let physical = items(&result["locations"]).iter().map(|location| &location["physicalLocation"]);
    let mut places: Vec<Place> = physical.filter_map(|it| place(run, &it["artifactLocation"], &it["region"])).collect();
    if places.is_empty() {
        places.extend(place(run, &result["analysisTarget"], &Value::Null));
    }
    Row {
        category: format!("{tool}/{id}"),
        places,
        message: message(component, rule, &result["message"]),
        severity: match level(run, rule, result) {
            "error" => Severity::Error,
            "note" | "none" => Severity::Note,
            _ => Severity::Warning,
        },
        is_security: SECURITY_LABELS.iter().any(|label| labels.contains(label)),
        has_safe_fix: !items(&result["fixes"]).is_empty(),
    }
}

/// The item of `list` that `index` names. An index of -1 names none.
fn indexed<'a>(list: &'a Value, index: &Value) -> Option<&'a Value> {
    items(list).get(usize::try_from(index.as_u64()?).ok()?)
}

fn component_of<'a>(run: &'a Value, result: &Value) -> &'a Value {
    let (extensions, reference) = (&run["tool"]["extensions"], &result["rule"]["toolComponent"]);
    let by_guid =
        || items(extensions).iter().find(|it| reference["guid"].is_string() && it["guid"] == reference["guid"]);
    indexed(extensions, &reference["index"]).or_else(by_guid).unwrap_or(&run["tool"]["driver"])
}

fn rule_of<'a>(component: &'a Value, result: &Value) -> &'a Value {
    let rules = &component["rules"];
    let id = result["ruleId"].as_str().or(result["rule"]["id"].as_str());
    let by_id = || items(rules).iter().find(|rule| id.is_some() && rule["id"].as_str() == id);
    let by_index = indexed(rules, &result["ruleIndex"]).or(indexed(rules, &result["rule"]["index"]));
    by_index.or_else(by_id).unwrap_or(&Value::Null)
}

fn level<'a>(run: &'a Value, rule: &'a Value, result: &'a Value) -> &'a str {
    let overrides = items(&run["invocations"]).iter().flat_map(|it| items(&it["ruleConfigurationOverrides"]));
    let is_of_rule = |it: &&Value| {
        let descriptor = &it["descriptor"];
        descriptor["id"] == rule["id"] || indexed(&run["tool"]["driver"]["rules"], &descriptor["index"]) == Some(rule)
    };
    let configured = overrides.filter(is_of_rule).find_map(|it| it["configuration"]["level"].as_str());
    result["level"].as_str().or(configured).or(rule["defaultConfiguration"]["level"].as_str()).unwrap_or("warning")
}

fn message(component: &Value, rule: &Value, message: &Value) -> String {
    let id = word(&message["id"]);
    let texts = [
        &message["text"],
        &rule["messageStrings"][id]["text"],
        &component["globalMessageStrings"][id]["text"],
        &message["markdown"],
        &rule["shortDescription"]["text"],
    ];
    let mut text = texts.into_iter().find_map(Value::as_str).unwrap_or("The tool gave no message.").to_owned();
    for (number, argument) in items(&message["arguments"]).iter().enumerate() {
        text = text.replace(&format!("{{{number}}}"), word(argument));
    }
    text
}

fn place(run: &Value, location: &Value, region: &Value) -> Option<Place> {
    let listed = indexed(&run["artifacts"], &location["index"]).map(|artifact| &artifact["location"]);
    let mut location = if location["uri"].is_string() { location } else { listed? };
    let mut file = location["uri"].as_str()?.to_owned();
    for _ in 0..MOST_BASES {
        location = &run["originalUriBaseIds"][word(&location["uriBaseId"])];
        let is_absolute = file.starts_with('/') || file.starts_with("file:");
        match location["uri"].as_str() {
            Some(base) if !is_absolute && !base.is_empty() => {
                file = format!("{}/{file}", base.strip_suffix('/').unwrap_or(base))
            }
            _ => break,
        }
    }
    Some(Place {
        file,
        line: region["startLine"].as_u64(),
        offset: region["charOffset"].as_u64().or(region["byteOffset"].as_u64()),
    })
}
