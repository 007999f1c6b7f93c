//! Requests as MCP tools. A tool's schema comes from schemars.
//!
//! A field that is marked `#[schemars(skip)]` is not in the schema, and an agent can't set it.

use ambit_engine::Result;
use ambit_engine::use_case::{Outcome, Session};
use rmcp::ErrorData;
use rmcp::handler::server::common::{schema_for_empty_input, schema_for_input};
use rmcp::handler::server::tool::parse_json_object;
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::sync::Arc;

/// A request that an agent may make. None of a person's acts is one.
pub trait McpRequest: DeserializeOwned + JsonSchema + Send + 'static {
    /// What the agent is told about the tool.
    const DESCRIPTION: &str;
    const EFFECT: Effect;

    fn run_for_agent(self, session: &Session) -> Result<Outcome>;
}

/// What a tool may do. From this, the agent's runtime decides whether to ask its user first.
#[derive(Clone, Copy)]
pub enum Effect {
    Reads,
    /// It only adds to Ambit's own records.
    Records,
    /// It runs code that the agent wrote, outside the agent's sandbox, and so does not claim to be harmless.
    RunsCode,
}

/// A type of request, as the MCP server sees it.
#[derive(Clone, Copy)]
pub struct McpTool {
    description: &'static str,
    effect: Effect,
    schema: fn() -> Arc<JsonObject>,
    read: fn(JsonObject) -> std::result::Result<McpJob, ErrorData>,
}

/// A request that was read from a tool call, and is ready to run.
pub type McpJob = Box<dyn FnOnce(&Session) -> Result<Outcome> + Send>;

impl McpTool {
    pub const fn of<R: McpRequest>() -> Self {
        Self { description: R::DESCRIPTION, effect: R::EFFECT, schema: input_schema::<R>, read: read::<R> }
    }

    pub fn describe(&self, name: &'static str) -> Tool {
        let tool = Tool::new(name, self.description, (self.schema)());
        match self.effect {
            Effect::Reads => tool.with_annotations(ToolAnnotations::new().read_only(true)),
            Effect::Records => tool.with_annotations(ToolAnnotations::new().destructive(false).open_world(false)),
            Effect::RunsCode => tool,
        }
    }

    pub fn parse(&self, mut arguments: JsonObject) -> std::result::Result<McpJob, ErrorData> {
        let schema = (self.schema)();
        arguments.retain(|name, value| match schema["properties"].get(name) {
            Some(property) => !is_left_blank(property, value),
            None => false,
        });
        (self.read)(arguments)
    }
}

fn read<R: McpRequest>(arguments: JsonObject) -> std::result::Result<McpJob, ErrorData> {
    let request: R = parse_json_object(arguments)?;
    Ok(Box::new(|session| request.run_for_agent(session)))
}

fn input_schema<R: McpRequest>() -> Arc<JsonObject> {
    let mut schema = schema_for_input::<R>().expect("a request is a struct");
    let Some(Value::Object(properties)) = Arc::make_mut(&mut schema).get_mut("properties") else {
        return schema_for_empty_input();
    };
    // Not every model takes a union of types, so optional text is offered as text that is blank by default.
    for property in properties.values_mut() {
        if property["type"] == json!(["string", "null"]) {
            property["type"] = "string".into();
            property["default"] = "".into();
        }
    }
    schema
}

fn is_left_blank(property: &Value, value: &Value) -> bool {
    property["default"] == "" && value.as_str().is_some_and(|text| text.trim().is_empty())
}
