//! What a request's type implements to be offered on the command line, in editors and over MCP, and how each of
//! those then reads and runs a request without knowing its type.

pub mod cli;
pub mod editor;
pub mod mcp;
pub mod menu;
