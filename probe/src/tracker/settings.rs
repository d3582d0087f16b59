//! What a tracker adds to Claude's settings.

use super::handler::{self, Handler};
use crate::base::json;
use crate::input::{bad, hooks};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{collections::BTreeMap, path::Path};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Settings {
    pub(super) block: hooks::Block,
    pub(super) handlers: Vec<Handler>,
    pub(super) env: BTreeMap<String, String>,
}

impl Settings {
    pub fn is_empty(&self) -> bool {
        self.handlers.is_empty()
    }

    pub(super) fn of_file(path: &Path) -> Result<Settings> {
        let file = Value::Object(hooks::read_object(path)?);
        if file["disableAllHooks"] == true {
            return Err(bad(format!(
                "{} has \"disableAllHooks\", so Claude would run none of its hooks",
                path.display()
            )));
        }
        let env = file["env"].as_object().into_iter().flatten().map(|(name, value)| (name.clone(), json::plain(value)));
        Ok(Settings { env: env.collect(), ..Settings::of_block(hooks::of_file(path)?, path)? })
    }

    pub(super) fn of_plugin(folder: &Path) -> Result<Settings> {
        Settings::of_block(hooks::of_plugin(folder)?, folder)
    }

    fn of_block(mut block: hooks::Block, origin: &Path) -> Result<Settings> {
        handler::keep_deliverable(&mut block);
        let handlers = handler::parse(&block).map_err(|cause| bad(format!("{}: {cause}", origin.display())))?;
        Ok(Settings { block, handlers, env: BTreeMap::new() })
    }
}
