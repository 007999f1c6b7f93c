//! Reads the results of a SARIF 2.1.0 log.

use super::tool_message::{ReportedPlace, ToolMessage, items, string};
use crate::problem::Severity;
use serde_json::Value;

/// How many bases a relative address may be stacked on. More than this is a circle.
const MOST_BASES: usize = 16;
const SECURITY_LABELS: &[&str] = &["security", "cwe", "bandit", "gosec", "gitleaks", "secret"];

pub(super) fn is_log(value: &Value) -> bool {
    value.get("runs").is_some()
}

/// The error says why the results can't be taken for all that there are.
pub(super) fn messages(logs: &[&Value]) -> Result<Vec<ToolMessage>, String> {
    let mut messages = vec![];
    for log in logs {
        let runs = items(&log["runs"]);
        if runs.is_empty() {
            return Err("it has no run".to_owned());
        }
        for run in runs {
            require_complete(run)?;
            let open_results = items(&run["results"]).iter().filter(|result| is_open(result));
            messages.extend(open_results.map(|result| read_result(run, result)));
        }
    }
    Ok(messages)
}

fn require_complete(run: &Value) -> Result<(), String> {
    for invocation in items(&run["invocations"]) {
        let lists = ["toolExecutionNotifications", "toolConfigurationNotifications"];
        let mut notifications = lists.iter().flat_map(|list| items(&invocation[list]));
        if let Some(error) = notifications.find(|notification| notification["level"] == "error") {
            return Err(format!("the tool reports an error of its own: {}", string(&error["message"]["text"])));
        }
        if invocation["executionSuccessful"] == false {
            return Err("the tool says that its run failed".to_owned());
        }
    }
    if !items(&run["externalPropertyFileReferences"]["results"]).is_empty() {
        return Err("it keeps results in other files, which Ambit does not read".to_owned());
    }
    if !run["results"].is_array() {
        return Err("a run has no list of results, so the tool did not get as far as looking".to_owned());
    }
    Ok(())
}

/// A suppression that is under review, or was rejected, leaves a result open.
fn is_open(result: &Value) -> bool {
    let suppressions = items(&result["suppressions"]);
    let is_accepted = |suppression: &Value| suppression["status"].as_str().is_none_or(|status| status == "accepted");
    let is_suppressed = !suppressions.is_empty() && suppressions.iter().all(is_accepted);
    let is_no_problem = ["pass", "informational", "notApplicable"].contains(&string(&result["kind"]));
    !is_suppressed && !is_no_problem && result["baselineState"] != "absent"
}

fn read_result(run: &Value, result: &Value) -> ToolMessage {
    let component = component_of(run, result);
    let rule = rule_of(component, result);
    let tool = string(&run["tool"]["driver"]["name"]).to_lowercase();
    let id = rule_id_of(result).or(rule["id"].as_str()).unwrap_or_default();
    let labels = format!("{tool} {id} {} {}", rule["properties"], result["properties"]).to_lowercase();
    ToolMessage {
        category: format!("{tool}/{id}"),
        places: places_of(run, result),
        text: text_of(component, rule, &result["message"]),
        severity: severity_of(run, rule, result),
        is_security: SECURITY_LABELS.iter().any(|label| labels.contains(label)),
        has_safe_fix: !items(&result["fixes"]).is_empty(),
    }
}

/// The item of `list` that `index` names. An index of -1 names none.
fn indexed<'a>(list: &'a Value, index: &Value) -> Option<&'a Value> {
    items(list).get(usize::try_from(index.as_u64()?).ok()?)
}

/// The part of the tool that holds the result's rule: one of its extensions, or else its driver.
fn component_of<'a>(run: &'a Value, result: &Value) -> &'a Value {
    let extensions = &run["tool"]["extensions"];
    let reference = &result["rule"]["toolComponent"];
    if let Some(extension) = indexed(extensions, &reference["index"]) {
        return extension;
    }
    if let Some(guid) = reference["guid"].as_str()
        && let Some(extension) = items(extensions).iter().find(|extension| extension["guid"] == guid)
    {
        return extension;
    }
    &run["tool"]["driver"]
}

fn rule_id_of(result: &Value) -> Option<&str> {
    result["ruleId"].as_str().or(result["rule"]["id"].as_str())
}

/// The rule is null if the log does not describe it.
fn rule_of<'a>(component: &'a Value, result: &Value) -> &'a Value {
    let rules = &component["rules"];
    if let Some(rule) = indexed(rules, &result["ruleIndex"]).or(indexed(rules, &result["rule"]["index"])) {
        return rule;
    }
    let Some(id) = rule_id_of(result) else { return &Value::Null };
    items(rules).iter().find(|rule| rule["id"] == id).unwrap_or(&Value::Null)
}

fn severity_of(run: &Value, rule: &Value, result: &Value) -> Severity {
    let level = result["level"]
        .as_str()
        .or_else(|| configured_level(run, rule))
        .or(rule["defaultConfiguration"]["level"].as_str());
    match level {
        Some("error") => Severity::Error,
        Some("note" | "none") => Severity::Note,
        _ => Severity::Warning,
    }
}

/// The level that the user has given a rule in place of its default.
fn configured_level<'a>(run: &'a Value, rule: &Value) -> Option<&'a str> {
    let driver_rules = &run["tool"]["driver"]["rules"];
    for invocation in items(&run["invocations"]) {
        for setting in items(&invocation["ruleConfigurationOverrides"]) {
            let descriptor = &setting["descriptor"];
            let is_for_rule =
                descriptor["id"] == rule["id"] || indexed(driver_rules, &descriptor["index"]) == Some(rule);
            if is_for_rule && let Some(level) = setting["configuration"]["level"].as_str() {
                return Some(level);
            }
        }
    }
    None
}

fn text_of(component: &Value, rule: &Value, message: &Value) -> String {
    let id = string(&message["id"]);
    let candidates = [
        &message["text"],
        &rule["messageStrings"][id]["text"],
        &component["globalMessageStrings"][id]["text"],
        &message["markdown"],
        &rule["shortDescription"]["text"],
    ];
    let mut text = candidates.into_iter().find_map(Value::as_str).unwrap_or("The tool gave no message.").to_owned();
    for (number, argument) in items(&message["arguments"]).iter().enumerate() {
        text = text.replace(&format!("{{{number}}}"), string(argument));
    }
    text
}

fn places_of(run: &Value, result: &Value) -> Vec<ReportedPlace> {
    let mut places = vec![];
    for location in items(&result["locations"]) {
        let physical = &location["physicalLocation"];
        if let Some(file) = address_of(run, &physical["artifactLocation"]) {
            let region = &physical["region"];
            let offset = region["charOffset"].as_u64().or(region["byteOffset"].as_u64());
            places.push(ReportedPlace { file, line: region["startLine"].as_u64(), offset });
        }
    }
    if places.is_empty()
        && let Some(file) = address_of(run, &result["analysisTarget"])
    {
        places.push(ReportedPlace { file, line: None, offset: None });
    }
    places
}

/// The address of an artifact, with the bases that it is relative to put before it.
fn address_of<'a>(run: &'a Value, mut location: &'a Value) -> Option<String> {
    if !location["uri"].is_string() {
        location = &indexed(&run["artifacts"], &location["index"])?["location"];
    }
    let mut address = location["uri"].as_str()?.to_owned();
    for _ in 0..MOST_BASES {
        location = &run["originalUriBaseIds"][string(&location["uriBaseId"])];
        let base = string(&location["uri"]);
        let is_absolute = address.starts_with('/') || address.starts_with("file:");
        if is_absolute || base.is_empty() {
            break;
        }
        address = format!("{}/{address}", base.strip_suffix('/').unwrap_or(base));
    }
    Some(address)
}
