//! The JSON Schemas of the config and of a feature's dials, for editors' completion.

use super::{Config, VERSION};
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

pub fn schema() -> Value {
    let mut schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<Config>().to_value();
    schema["title"] = "Ambit's config".into();
    schema["additionalProperties"] = false.into();
    schema["properties"]["version"] = json!({ "const": VERSION, "description": "The version of this format." });
    // What the reader takes besides the types' own shapes: an empty key, and a text for a short form.
    for key in ["runners", "gates", "free", "companions", "agents"] {
        let property = &mut schema["properties"][key];
        property["type"] = json!([property["type"], "null"]);
    }
    for (name, short) in [
        ("Runner", json!({ "$ref": "#/definitions/RunnerKind" })),
        ("Gate", json!({ "type": "string" })),
        ("Agent", json!({ "type": "string" })),
    ] {
        let mut long = schema["definitions"][name].take();
        long["additionalProperties"] = false.into();
        schema["definitions"][name] = json!({ "anyOf": [long, short] });
    }
    schema
}

pub fn feature_schema() -> Value {
    let mut schema = SchemaSettings::draft07()
        .into_generator()
        .into_root_schema_for::<crate::authored::feature_config::FeatureConfig>()
        .to_value();
    schema["title"] = "The settings of a feature in Ambit".into();
    schema["additionalProperties"] = false.into();
    schema
}
