//! A VRM's metadata: its own, that of 0.x converted, or the most cautious for a model that has none.

use crate::formats::gltf::json::{items, object};
use crate::{Model, Warning};
use serde_json::{Value, json};

/// The licence that VRM 1.0 requires, under which the other fields grant permissions.
const LICENSE_URL: &str = "https://vrm.dev/licenses/1.0/";

/// What [`Model::to_vrm`] puts in the metadata of a model that has none of its own.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct VrmOptions {
    /// The avatar's name.
    pub title: String,
    /// The name of whoever made it.
    pub author: String,
}

pub(super) fn meta(model: &Model, options: &VrmOptions) -> Value {
    let own = model.licenses().first().map(|license| &license.meta);
    let mut meta = match own {
        Some(own) if own["specVersion"] == "0.0" => converted(own),
        Some(own) => own.clone(),
        // Its maker may go on changing it, and nobody else is granted anything.
        None => json!({"avatarPermission": "onlyAuthor", "modification": "allowModification"}),
    };
    object(&mut meta).remove("specVersion");
    let or = |given: &str, otherwise: &str| {
        Some(given.trim()).filter(|given| !given.is_empty()).unwrap_or(otherwise).to_owned()
    };
    if text(&meta["name"]).is_none() {
        meta["name"] = or(&options.title, "Avatar").into();
    }
    meta["authors"] = items(&meta["authors"]).filter_map(text).collect();
    if meta["authors"][0].is_null() {
        meta["authors"] = json!([or(&options.author, "Unknown")]);
    }
    meta["licenseUrl"] = text(&meta["licenseUrl"]).unwrap_or(LICENSE_URL).into();
    let credit = model
        .file()
        .source
        .as_ref()
        .and_then(|source| text(&source["asset"]["copyright"]))
        .filter(|_| own.is_none());
    let is_new =
        |notice: &String| !text(&meta["thirdPartyLicenses"]).is_some_and(|known| known.contains(notice));
    let others = model.licenses().iter().skip(1).map(ToString::to_string).filter(is_new);
    let notices: Vec<String> = text(&meta["thirdPartyLicenses"])
        .into_iter()
        .chain(credit)
        .map(str::to_owned)
        .chain(others)
        .collect();
    meta["thirdPartyLicenses"] = (!notices.is_empty()).then(|| notices.join("\n")).into();
    meta
}

/// Tells of a licence of VRM 0.x that 1.0 has no choices for.
pub(super) fn stricter_terms(model: &Model) -> Option<Warning> {
    let old = model.licenses().first().filter(|license| license.meta["specVersion"] == "0.0")?;
    let repair = "VRM 1.0 cannot state it, so the avatar is marked as not to be changed or passed on, and its own terms are quoted";
    let is_stricter = !old.forbids_changes() && converted(&old.meta)["modification"] == "prohibited";
    is_stricter.then(|| Warning::repaired("its licence", repair))
}

fn text(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.trim().is_empty())
}

/// It grants nothing that the old terms did not, and quotes them, since the two sets of choices differ.
fn converted(old: &Value) -> Value {
    let license = old["licenseName"].as_str().unwrap_or("");
    let (is_open, allows) = (license.starts_with("CC"), |key: &str| old[key] == "Allow");
    let links = ["otherLicenseUrl", "otherPermissionUrl"].map(|key| text(&old[key]));
    json!({
        "name": old["title"],
        "version": text(&old["version"]),
        "authors": [old["author"]],
        "contactInformation": text(&old["contactInformation"]),
        "references": Vec::from_iter(text(&old["reference"])),
        "avatarPermission": match old["allowedUserName"].as_str() {
            Some("Everyone") => "everyone",
            Some("ExplicitlyLicensedPerson") => "onlySeparatelyLicensedPerson",
            _ => "onlyAuthor",
        },
        "allowExcessivelyViolentUsage": allows("violentUssageName"),
        "allowExcessivelySexualUsage": allows("sexualUssageName"),
        "commercialUsage": if allows("commercialUssageName") && !license.contains("_NC") { "personalProfit" } else { "personalNonProfit" },
        "creditNotation": if license == "CC0" { "unnecessary" } else { "required" },
        "allowRedistribution": is_open,
        "modification": if is_open && !license.ends_with("_ND") { "allowModificationRedistribution" } else { "prohibited" },
        "otherLicenseUrl": links[0].or(links[1]),
        "thirdPartyLicenses": format!("Its terms as VRM 0.x were: {}", crate::License { meta: old.clone() }),
    })
}
