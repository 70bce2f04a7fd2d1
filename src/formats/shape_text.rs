//! Bringing a shape file's text up to date, so that its comments and layout stay.

use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};

/// The keys that tell one entry of a list from another.
const IDENTITIES: [&str; 3] = ["name", "file", "joint"];

/// `old`, changed only where it says other than `new`. It is `None` unless each is an object.
pub(crate) fn updated(old: &str, new: &str) -> Option<String> {
    let [old, new] = [old, new].map(|text| CstRootNode::parse(text, &super::typed_json::options()).ok());
    let (old, new) = old.zip(new)?;
    update_object(&old.object_value()?, &new.object_value()?, false);
    Some(old.to_string())
}

fn update_object(old: &CstObject, new: &CstObject, is_ordered: bool) {
    let mut seen = Vec::new();
    // Of two equal keys the later counts.
    for property in old.properties().into_iter().rev() {
        let name = property.decoded_name().unwrap_or_default();
        if new.get(&name).is_none() || seen.contains(&name) {
            property.remove();
        }
        seen.push(name);
    }
    let mut names = Vec::new();
    for wanted in new.properties() {
        let Some((name, value)) = wanted.decoded_name().zip(wanted.value()) else { continue };
        match old.get(&name) {
            None => drop(old.append(&name, input(&value))),
            Some(own) if own.value().is_some_and(|own| update(&own, &value, name == "colors")) => {}
            Some(own) => own.set_value(input(&value)),
        }
        names.push(Some(name));
    }
    if is_ordered {
        old.sort_properties()
            .by_key(|property| names.iter().position(|name| *name == property.decoded_name()));
    }
}

fn update_array(old: &CstArray, new: &CstArray) {
    let wanted = new.elements();
    let mut spare = old.elements();
    let mut places: Vec<(CstNode, usize)> = Vec::new();
    for (place, value) in wanted.iter().enumerate() {
        let found = spare.iter().position(|own| identity(own) == identity(value));
        let own = match found.map(|found| spare.remove(found)) {
            Some(own) if update(&own, value, false) => own,
            other => {
                spare.extend(other);
                old.append(input(value))
            }
        };
        places.push((own, place));
    }
    spare.into_iter().for_each(CstNode::remove);
    // Sliders and proportions mean the same in any order, so the user's stays.
    let is_setting = |entry: &CstNode| {
        entry.as_object().is_some_and(|entry| ["value", "length"].iter().any(|key| entry.get(key).is_some()))
    };
    if !wanted.iter().all(is_setting) {
        let mut order = vec![0; places.len()];
        for (own, place) in &places {
            order[own.element_index().unwrap_or(0)] = *place;
        }
        if !order.is_sorted() {
            old.sort_elements().by_key(|element| element.element_index().map(|index| order[index]));
        }
    }
}

/// Says whether `old` now means what `new` does.
fn update(old: &CstNode, new: &CstNode, is_ordered: bool) -> bool {
    if let Some((old, new)) = old.as_object().zip(new.as_object()) {
        update_object(&old, &new, is_ordered);
        return true;
    }
    if let Some((old, new)) = old.as_array().zip(new.as_array()) {
        update_array(&old, &new);
        return true;
    }
    identity(old) == identity(new)
}

/// Equal for two plain values that are equal, and for two entries that are about the same thing.
fn identity(node: &CstNode) -> String {
    if let Some(object) = node.as_object() {
        let key = IDENTITIES.iter().find_map(|key| object.get(key)?.value());
        return format!("{{{}", key.map(|value| identity(&value).to_lowercase()).unwrap_or_default());
    }
    match input(node) {
        CstInputValue::Array(_) => "[".to_owned(),
        CstInputValue::Number(text) => text.parse::<f32>().map_or(text, |number| number.to_string()),
        other => format!("{other:?}"),
    }
}

fn input(node: &CstNode) -> CstInputValue {
    if let Some(object) = node.as_object() {
        let properties = object.properties().into_iter();
        CstInputValue::Object(
            properties.filter_map(|one| Some((one.decoded_name()?, input(&one.value()?)))).collect(),
        )
    } else if let Some(array) = node.as_array() {
        CstInputValue::Array(array.elements().iter().map(input).collect())
    } else if let Some(text) = node.as_string_lit() {
        CstInputValue::String(text.decoded_value().unwrap_or_default())
    } else if let Some(number) = node.as_number_lit() {
        CstInputValue::Number(number.to_string())
    } else {
        node.as_boolean_lit().map_or(CstInputValue::Null, |switch| CstInputValue::Bool(switch.value()))
    }
}
