//! The JSON Schemas of the config and of a feature's settings, for completion in editors.

use super::{Config, VERSION};
use crate::authored::feature_config::FeatureConfig;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

/// Besides the shapes of the types, this allows what the reader does: a key with no value, and the short forms.
pub fn schema() -> Value {
    let mut schema = schema_of::<Config>("Ambit's config");
    schema["properties"]["version"] = json!({ "const": VERSION, "description": "The version of this format." });
    for key in ["runners", "gates", "free", "companions", "agents"] {
        let property = &mut schema["properties"][key];
        property["type"] = json!([property["type"], "null"]);
    }
    let definitions = &mut schema["definitions"];
    allow_short_form(&mut definitions["Runner"], &json!({ "$ref": "#/definitions/RunnerKind" }));
    allow_short_form(&mut definitions["Gate"], &json!({ "type": "string" }));
    allow_short_form(&mut definitions["Agent"], &json!({ "type": "string" }));
    schema
}

pub fn feature_schema() -> Value {
    schema_of::<FeatureConfig>("The settings of a feature in Ambit")
}

fn allow_short_form(definition: &mut Value, short_form: &Value) {
    let mut long_form = definition.take();
    long_form["additionalProperties"] = false.into();
    *definition = json!({ "anyOf": [long_form, short_form] });
}

fn schema_of<T: JsonSchema>(title: &str) -> Value {
    let mut schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<T>().to_value();
    schema["title"] = title.into();
    schema["additionalProperties"] = false.into();
    schema
}
