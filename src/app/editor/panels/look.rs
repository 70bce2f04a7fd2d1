//! What a character wears, and in which colours: a page for each choice of the wardrobe, then all colours and all parts.

use super::gallery::{SQUARE, Tile, gallery};
use super::lock::lock;
use super::shared::Shared;
use super::{colors, heading, worn};
use crate::app::editor::edits::{OutfitChoice, first_part};
use crate::app::editor::state::{Editor, SliderKind};
use crate::app::editor::thumbnails::{Subject, Thumbnail};
use crate::base::names::{has_any_word, words};
use egui::{Button, Ui};
use std::collections::{BTreeMap, BTreeSet};

/// The titles for choices, each with words that the names of its parts have. The pages are in this order.
const KINDS: [(&str, &str); 8] = [
    ("Hair", "hair afro bob ponytail bun"),
    ("Beard", "beard moustache mustache"),
    ("Top", "top shirt sweater hoodie polo blouse"),
    ("Coat", "coat jacket blazer cardigan"),
    ("Bottom", "trousers pants jeans slacks shorts skirt leggings"),
    ("Shoes", "shoes boots sneakers loafers sandals"),
    ("Hat", "hat cap beanie helmet"),
    ("Bag", "bag backpack"),
];

/// The first kind's thumbnails are drawn without the second, which would cover it.
const COVERED_BY: [(&str, &str); 3] = [("Hair", "Hat"), ("Top", "Coat"), ("Bottom", "Coat")];

#[derive(Clone, Default, PartialEq)]
enum Page {
    #[default]
    First,
    /// It holds the choice's first part.
    Choice(String),
    Extras,
    Colors,
    Parts,
}

#[derive(Default)]
pub(super) struct State {
    page: Page,
    seed: u64,
}

/// The place of a choice's page among the others, and its title.
pub(super) fn title_of(choice: &OutfitChoice) -> (usize, String) {
    let count = |list: &str| choice.iter().flatten().filter(|part| has_any_word(&words(part), list)).count();
    let kinds = KINDS.iter().enumerate().rev().filter(|(_, kind)| count(kind.1) > 0);
    let best = kinds.max_by_key(|(_, kind)| count(kind.1));
    best.map_or_else(
        || (KINDS.len(), super::capitalized(&first_part(choice))),
        |(place, kind)| (place, kind.0.to_owned()),
    )
}

pub(super) fn show(ui: &mut Ui, editor: &mut Editor, state: &mut State, shared: &mut Shared) {
    let mut choices = editor.choices();
    choices.sort_by_cached_key(|choice| title_of(choice).0);
    let pages = choices.iter().map(|choice| (Page::Choice(first_part(choice)), title_of(choice).1));
    let extras = extras(editor, &choices);
    let pages = pages.chain((!extras.is_empty()).then(|| (Page::Extras, "Extras".to_owned())));
    let pages = Vec::from_iter(
        pages.chain([(Page::Colors, "Colours".to_owned()), (Page::Parts, "Parts".to_owned())]),
    );
    if pages.iter().all(|(page, _)| *page != state.page) {
        state.page = pages[0].0.clone();
    }
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = egui::vec2(3.0, 3.0);
        ui.spacing_mut().button_padding.x = 6.0;
        for (page, title) in &pages {
            if ui
                .add(Button::new(title).selected(*page == state.page).wrap_mode(egui::TextWrapMode::Extend))
                .clicked()
            {
                state.page = page.clone();
            }
        }
    });
    let place = pages.iter().position(|(page, _)| *page == state.page).unwrap_or(0);
    super::scrolled(ui, ("look", place), |ui| {
        match choices.get(place) {
            Some(choice) => choice_page(ui, editor, choice, shared, &[]),
            None if state.page == Page::Extras => extras_page(ui, editor, &extras, shared),
            None if state.page == Page::Colors => colors_page(ui, editor, &choices, shared),
            None => parts_page(ui, editor, &choices, shared),
        }
        ui.add_space(8.0);
        ui.horizontal(|ui| whole_look(ui, editor, state, shared));
    });
}

fn whole_look(ui: &mut Ui, editor: &mut Editor, state: &mut State, shared: &Shared) {
    let has_rules =
        !editor.choices().is_empty() || editor.look_resolver().rules().all_palettes().next().is_some();
    let button = ui.add_enabled(
        has_rules || !editor.group_shape().variety.is_empty(),
        Button::new("Randomise the look"),
    );
    let button = button.on_hover_text("What is locked stays as it is");
    if button
        .on_disabled_hover_text("Neither the model nor the shape has palettes or parts to choose from")
        .clicked()
    {
        state.seed += 1;
        editor.randomize_outfit(state.seed, &shared.locks);
    }
    let shape = editor.shape();
    let has_look = !(shape.colors.is_empty() && shape.hide.is_empty() && shape.show.is_empty());
    if ui.add_enabled(has_look, Button::new("Reset the look")).clicked() {
        editor.edit_shape(|shape| *shape = std::mem::take(shape).with_look_of(&Default::default()));
    }
}

/// Shows the options of a choice, and the colours and sliders of the one that is worn. `more` are sliders to add to those.
pub(super) fn choice_page(
    ui: &mut Ui,
    editor: &mut Editor,
    choice: &OutfitChoice,
    shared: &mut Shared,
    more: &[usize],
) {
    let (name, resolver) = (first_part(choice), editor.look_resolver());
    let nodes = resolver.nodes_of(choice);
    let is_worn = |option: &Option<String>| option.as_ref().is_some_and(|part| editor.shows(part));
    let tile = |option: &Option<String>| match option {
        Some(part) => Tile { name: format!("Wear {part}"), ..Tile::named(part, is_worn(option)) },
        None => Tile { name: format!("No {name}"), ..Tile::named("none", !choice.iter().any(is_worn)) },
    };
    let tiles: Vec<Tile> = choice.iter().map(tile).collect();
    let (mut covering, title) = (editor.choices(), title_of(choice).1);
    covering.retain(|other| COVERED_BY.contains(&(&title, &title_of(other).1)));
    let taken_off = [choice.clone(), covering.concat()].concat();
    let thumbnail = |index: usize| Thumbnail {
        shape: editor.trying_on(&taken_off, choice[index].as_ref()),
        subject: Subject::Parts(nodes.clone()),
    };
    if let Some(index) = gallery(ui, &mut shared.thumbnails, (&tiles, SQUARE), thumbnail) {
        editor.choose(choice, choice[index].as_ref());
    }
    for (index, material) in editor.visible_materials_of(|node| nodes.contains(&node)).iter().enumerate() {
        if index == 0 {
            heading(ui, "Colour");
            colors::swatches(ui, editor, &mut shared.colors, material);
        } else {
            colors::material_row(ui, editor, &mut shared.colors, material, &mut shared.locks.colors);
        }
    }
    let outfit = resolver.outfit(editor.shape());
    let regions = &editor.models.edited().regions().all;
    let moves_worn = |index: usize| {
        let mut worn = nodes.iter().filter(|&&node| outfit.shows[node]);
        worn.any(|&node| {
            editor.sliders()[index]
                .channels
                .iter()
                .any(|channel| editor.model().channels(node).contains(channel))
        })
    };
    let is_own = |index: usize| {
        regions[index].kind != SliderKind::Expression
            && regions[index].part.is_some_and(|part| nodes.contains(&part))
    };
    let own = (0..regions.len()).filter(|&index| is_own(index) && moves_worn(index));
    let sliders: Vec<usize> = own.chain(more.iter().copied().filter(|&index| !is_own(index))).collect();
    shared.slider_rows(ui, editor, &sliders);
    ui.horizontal(|ui| {
        lock(ui, &mut shared.locks.choices, &format!("the choice of {name}"), [&name].into_iter());
        ui.weak("Lock this choice against variations");
    });
}

/// The sliders that bring out something which is otherwise folded away, such as glasses, each with its mesh node.
fn extras(editor: &Editor, choices: &[OutfitChoice]) -> Vec<(usize, usize)> {
    let outfit = editor.look_resolver().outfit(editor.shape());
    let mut found = BTreeMap::new();
    for part in editor.model().parts_in(&outfit) {
        let drawn = part
            .group
            .meshes
            .iter()
            .filter(|mesh| editor.model().mesh_visibility(part.node, mesh).is_drawn(&outfit));
        for target in drawn.flat_map(|mesh| &mesh.names.unfolding_targets) {
            found.extend(
                editor
                    .sliders()
                    .iter()
                    .position(|slider| slider.name == *target)
                    .map(|slider| (slider, part.node)),
            );
        }
    }
    // Those that come and go with a hairstyle or a garment stand last, so that the others keep their places.
    let in_wardrobe = editor.look_resolver().nodes_of(&choices.concat());
    let mut found = Vec::from_iter(found);
    found.sort_by_key(|(_, node)| in_wardrobe.contains(node));
    found
}

fn extras_page(ui: &mut Ui, editor: &mut Editor, extras: &[(usize, usize)], shared: &mut Shared) {
    let slider = |index: usize| &editor.sliders()[extras[index].0];
    let tile = |index: usize| {
        let (name, is_out) = (&slider(index).name, editor.slider_value(slider(index)) > 0.0);
        Tile { name: format!("Wear {name}"), ..Tile::named(name, is_out) }
    };
    let tiles: Vec<Tile> = (0..extras.len()).map(tile).collect();
    let thumbnail = |index: usize| Thumbnail {
        shape: editor.shape().clone().with_slider(&slider(index).name, 1.0),
        subject: Subject::Parts(vec![extras[index].1]),
    };
    if let Some(index) = gallery(ui, &mut shared.thumbnails, (&tiles, SQUARE), thumbnail) {
        editor.set_one_slider(extras[index].0, f32::from(!tiles[index].is_chosen));
    }
}

/// The nodes of the model's parts, one for each name, except the wardrobe's that are not worn.
fn listed_parts(editor: &Editor, choices: &[OutfitChoice]) -> Vec<(usize, String)> {
    let resolver = editor.look_resolver();
    let (model, outfit) = (resolver.model(), resolver.outfit(editor.shape()));
    let in_wardrobe = resolver.nodes_of(&choices.concat());
    let is_put_away =
        |node: usize| model.nodes()[node].is_optional && in_wardrobe.contains(&node) && !outfit.shows[node];
    let mut seen = BTreeSet::new();
    let named = model.available_nodes().map(|(node, _)| (node, model.nodes()[node].name.clone()));
    named.filter(|(node, name)| !is_put_away(*node) && seen.insert(name.clone())).collect()
}

fn colors_page(ui: &mut Ui, editor: &mut Editor, choices: &[OutfitChoice], shared: &mut Shared) {
    for name in &editor.visible_materials() {
        colors::material_row(ui, editor, &mut shared.colors, name, &mut shared.locks.colors);
    }
    ui.collapsing("By part", |ui| {
        for (_, name) in listed_parts(editor, choices) {
            colors::row(ui, editor, &mut shared.colors, &name, "part", |ui| drop(ui.label(&name)));
        }
    });
}

fn parts_page(ui: &mut Ui, editor: &mut Editor, choices: &[OutfitChoice], shared: &mut Shared) {
    // In a scene, a group's worn files cannot be edited.
    if !editor.is_full_scene() {
        worn::show(ui, editor);
    }
    ui.weak("Click a part to hide it, or to show it again.");
    let (parts, outfit) = (listed_parts(editor, choices), editor.look_resolver().outfit(editor.shape()));
    let tile = |(node, name): &(usize, String)| Tile {
        name: format!("Show {name}"),
        ..Tile::named(name, outfit.shows[*node])
    };
    let tiles: Vec<Tile> = parts.iter().map(tile).collect();
    let thumbnail = |index: usize| {
        // It is drawn alone, since many parts are under others.
        let mut shape = editor.shape().clone();
        (shape.hide, shape.show) = (vec!["*".to_owned()], vec![parts[index].1.clone()]);
        Thumbnail { shape, subject: Subject::Parts(vec![parts[index].0]) }
    };
    if let Some(index) = gallery(ui, &mut shared.thumbnails, (&tiles, SQUARE), thumbnail) {
        editor.set_shown(&parts[index].1, !tiles[index].is_chosen);
    }
}
