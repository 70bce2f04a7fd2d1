//! The terms that a VRM's author has set for its use.

use crate::base::names::{printable, words};
use serde_json::Value;

/// The key of a written glTF's `asset.extras` that lists each `meta` object.
pub(crate) const LICENSE_EXTRA: &str = "vrmMeta";

/// Each term's label, its keys in VRM 1.0 and 0.x, and what 1.0 means where the key is absent.
const TERMS: [(&str, &str, &str, Option<&str>); 19] = [
    ("Title", "name", "title", None),
    ("Version", "version", "version", None),
    ("Authors", "authors", "author", None),
    ("Copyright", "copyrightInformation", "", None),
    ("Contact", "contactInformation", "contactInformation", None),
    ("References", "references", "reference", None),
    ("Licence", "licenseUrl", "licenseName", None),
    ("Other licence", "otherLicenseUrl", "otherLicenseUrl", None),
    ("Other permissions", "", "otherPermissionUrl", None),
    ("Third-party licences", "thirdPartyLicenses", "", None),
    ("Use as an avatar", "avatarPermission", "allowedUserName", Some("only author")),
    ("Commercial use", "commercialUsage", "commercialUssageName", Some("personal non profit")),
    ("Credit", "creditNotation", "", Some("required")),
    ("Redistribution", "allowRedistribution", "", Some("not allowed")),
    ("Modification", "modification", "", Some("prohibited")),
    ("Violent use", "allowExcessivelyViolentUsage", "violentUssageName", Some("not allowed")),
    ("Sexual use", "allowExcessivelySexualUsage", "sexualUssageName", Some("not allowed")),
    ("Political or religious use", "allowPoliticalOrReligiousUsage", "", Some("not allowed")),
    ("Antisocial or hateful use", "allowAntisocialOrHateUsage", "", Some("not allowed")),
];
/// The terms from this one on are choices from a list, and not free text.
const FIRST_CHOICE: usize = 10;

/// The author's terms for a VRM, or for a file that was made from one. It displays as one line.
#[derive(Clone, Debug, PartialEq)]
pub struct License {
    /// The VRM's `meta` object, with its `specVersion` added.
    pub(crate) meta: Value,
}

impl License {
    /// The licences in a glTF's JSON: its own if it is a VRM, and those that it was written with.
    pub(crate) fn all_in(source: &Value) -> Vec<Self> {
        let own = [("VRMC_vrm", "1.0"), ("VRM", "0.0")].into_iter().find_map(|(extension, version)| {
            let mut meta = source["extensions"][extension]["meta"].as_object()?.clone();
            // The thumbnail is not written, so its number would name another image.
            meta.retain(|key, _| key != "thumbnailImage" && key != "texture");
            meta.insert("specVersion".to_owned(), version.into());
            Some(meta.into())
        });
        let carried = source["asset"]["extras"][LICENSE_EXTRA].as_array().into_iter().flatten().cloned();
        own.into_iter().chain(carried.filter(Value::is_object)).map(|meta| Self { meta }).collect()
    }

    /// Whether its author forbids changing the model.
    pub fn forbids_changes(&self) -> bool {
        if self.meta["specVersion"] == "0.0" {
            return self.meta["licenseName"].as_str().is_some_and(|name| name.ends_with("_ND"));
        }
        !self.meta["modification"].as_str().is_some_and(|choice| choice.starts_with("allowModification"))
    }

    /// Each term's label, such as `Commercial use`, and what the author says of it.
    pub fn terms(&self) -> Vec<(&'static str, String)> {
        let is_old = self.meta["specVersion"] == "0.0";
        let mut terms = Vec::new();
        for (index, (label, key, old_key, absent)) in TERMS.into_iter().enumerate() {
            let text = match &self.meta[if is_old { old_key } else { key }] {
                Value::Bool(is_allowed) => if *is_allowed { "allowed" } else { "not allowed" }.to_owned(),
                Value::String(choice) if index >= FIRST_CHOICE => words(choice).join(" "),
                Value::String(text) => text.trim().to_owned(),
                Value::Array(items) => items.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", "),
                _ => absent.filter(|_| !is_old).unwrap_or_default().to_owned(),
            };
            terms.extend((!text.is_empty()).then_some((label, text)));
        }
        terms
    }
}

impl std::fmt::Display for License {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let terms: Vec<String> =
            self.terms().iter().map(|(label, text)| format!("{label}: {text}")).collect();
        out.write_str(&printable(&terms.join("; ")))
    }
}
