//! Choosing by picture, pointing at the body, variations and the first screen.

use super::*;
use crate::app::editor::edits::Selection;
use crate::app::editor::files::text_in_link;
use crate::app::editor::thumbnails::{Subject, Thumbnail, Thumbnails};
use glam::{Vec3, vec3};

impl Bench {
    fn at_rest(model: Option<&Path>) -> Self {
        let mut bench = Self::open(model);
        bench.0.state_mut().1.transport.clip = None;
        bench.settle();
        bench
    }

    fn point(&mut self, point: Vec3) -> Selection {
        self.click_at(point);
        self.wait_until(|editor| editor.camera_move.is_none());
        self.0.state().0.selection.clone().unwrap().1
    }

    /// The frontmost vertex on the middle line, within some heights.
    fn tip_of_the_nose(&self, heights: std::ops::Range<f32>) -> Vec3 {
        let points = crate::animation::rest_vertices(self.editor().model());
        let on_face = points.into_iter().filter(|point| point.x.abs() < 0.005 && heights.contains(&point.y));
        on_face.max_by(|a, b| a.z.total_cmp(&b.z)).unwrap() - 0.002 * Vec3::Z
    }
}

#[test]
fn a_click_on_the_nose_brings_the_camera_there_and_shows_just_its_sliders() {
    for (model, heights) in [(None, 1.33..1.45), (Some(Path::new("builtin:human")), 1.45..1.57)] {
        let mut bench = Bench::at_rest(model);
        let (before, nose) = (bench.editor().orbit, bench.tip_of_the_nose(heights));
        let selection = bench.point(nose);
        let noses = bench.editor().sliders().iter().filter(|slider| slider.name.starts_with("nose_"));
        assert!(noses.into_iter().all(|slider| selection.sliders.contains(&slider.name)), "{selection:?}");
        assert!(selection.sliders.iter().all(|name| name.starts_with("nos")), "{selection:?}");
        assert_eq!((selection.title.as_str(), selection.materials[0].as_str()), ("nose", "skin"));
        let close = bench.editor().orbit;
        assert!(close.target.distance(nose) < 0.05 && close.distance < before.distance / 4.0, "{close:?}");
        bench.enter("nose_width value", "0.5");
        bench.click("‹ Back");
        bench.wait_until(|editor| editor.orbit == before && editor.transport.playing);
        assert_eq!(bench.value("nose_width"), 0.5);
    }
}

#[test]
fn a_click_on_the_hair_or_the_shirt_offers_the_others_with_their_colours_and_sliders() {
    let mut bench = Bench::at_rest(None);
    bench.point(vec3(0.0, 1.6, 0.0));
    bench.enter("pigtails value", "1");
    assert!(bench.0.query_by_label("Wear jacket").is_none() && bench.0.query_by_label("jaw value").is_none());
    bench.click("Wear long_hair");
    assert!(bench.editor().shows("long_hair") && bench.0.query_by_label("pigtails value").is_none());
    bench.click("Person");
    bench.wait_until(|editor| editor.camera_move.is_none());
    assert!(bench.point(vec3(0.0, 0.92, 0.1)).sliders.contains(&"belly".to_owned()));
    ["Wear jacket", "Another colour for jacket"].into_iter().for_each(|label| bench.click(label));
    bench.enter("Hex colour", "#123456");
    assert_eq!(bench.editor().color_of("jacket").0.to_string(), "#123456");
}

#[test]
fn the_human_says_what_its_sex_and_age_sliders_stand_for() {
    let mut bench = Bench::open(Some("builtin:human".as_ref()));
    bench.click("Body");
    bench.0.get_by_role_and_label(Role::Slider, "female to male");
    bench.enter("age value", "0.5");
    bench.0.get_by_role_and_label(Role::Slider, "age, 56 years");
}

#[test]
fn what_was_typed_replaces_a_colour_or_a_number_and_outlives_a_click_on_another_tab() {
    let mut bench = Bench::open(None);
    let type_and_leave = |bench: &mut Bench, field: &str, text: &str, tab: &str| {
        bench.click(field);
        bench.0.event(egui::Event::Text(text.to_owned()));
        bench.settle();
        bench.click(tab);
    };
    bench.click("Another colour for skin");
    type_and_leave(&mut bench, "Hex colour", "#123456", "Body");
    assert_eq!(bench.editor().color_of("skin").0.to_string(), "#123456");
    type_and_leave(&mut bench, "weight value", "0.5", "Look");
    assert_eq!(bench.value("weight"), 0.5);
}

#[test]
fn extras_keep_their_places_under_another_hairstyle() {
    let mut bench = Bench::open(None);
    let places = ["Wear hair", "Wear curly_hair"].map(|hair| {
        ["Look", "Hair", hair, "Extras"].into_iter().for_each(|label| bench.click(label));
        bench.0.get_by_label("Wear beard").rect()
    });
    assert_eq!(places[0], places[1]);
}

#[test]
fn a_close_up_does_not_hold_a_blink() {
    let mut bench = Bench::open(None);
    let blink = |editor: &Editor, time: f32| {
        let channel = editor.sliders().iter().find(|slider| slider.name == "blink").unwrap().channels[0];
        editor.shot.crowds[0].pose(0, time).weights[channel]
    };
    let shut =
        (0..400).map(|step| 0.01 * step as f32).find(|&time| blink(bench.editor(), time) > 0.8).unwrap();
    bench.0.state_mut().1.transport.clock = shut;
    bench.click("Face");
    assert!(!bench.editor().transport.playing && blink(bench.editor(), bench.editor().transport.clock) < 0.1);
}

#[test]
fn a_model_with_no_sliders_offers_the_bone_that_was_clicked() {
    let folder = tempfile::tempdir().unwrap();
    let mut bench = Bench::at_rest(Some(&plain_model(folder.path())));
    assert_eq!(bench.point(vec3(0.38, 0.92, 0.0)).title, "left lower arm");
    bench.enter("length value", "0.05");
    assert_eq!(bench.editor().proportion("forearm_r"), (1.0, 0.05));
}

#[test]
fn hovering_over_a_slider_highlights_what_it_moves_until_it_is_dragged() {
    let mut bench = Bench::open(None);
    bench.click("Body");
    let rail = bench.0.get_by_role_and_label(Role::Slider, "belly").rect();
    bench.0.hover_at(rail.center());
    bench.settle();
    assert_eq!(
        bench.editor().highlight.as_ref().unwrap().sliders,
        [(bench.editor().sliders()[2].channels.clone(), 1.0)]
    );
    bench.drag(rail.center(), &[20.0]);
    bench.0.hover_at(rail.center());
    bench.settle();
    assert!(bench.editor().highlight.is_none() && bench.value("belly") > 0.0);
}

#[test]
fn near_variations_keep_the_clothes_and_differ_less_than_far_ones() {
    let mut bench = Bench::open(None);
    bench.click("baker");
    let baker = bench.editor().shape().clone();
    let mut distances = Vec::new();
    for button in ["Similar", "Different"] {
        bench.click(button);
        bench.click("variation 3");
        let (editor, shape) = (bench.editor(), bench.editor().shape());
        distances.push(
            editor
                .sliders()
                .iter()
                .map(|slider| (shape.value_of(slider) - baker.value_of(slider)).abs())
                .sum::<f32>(),
        );
        assert_eq!((&shape.show, &shape.colors) == (&baker.show, &baker.colors), button == "Similar");
        bench.press(Modifiers::COMMAND, Key::Z);
        assert_eq!(*bench.editor().shape(), baker);
    }
    assert!(distances[0] > 0.5 && distances[1] > 1.5 * distances[0], "{distances:?}");
}

#[test]
fn near_variations_on_a_model_with_no_sliders_stay_near_however_often_they_are_taken() {
    let folder = tempfile::tempdir().unwrap();
    let mut bench = Bench::open(Some(&plain_model(folder.path())));
    let mut strayed = |button: &str| {
        [button, "variation 3"].into_iter().for_each(|label| bench.click(label));
        let changes = &bench.editor().shape().proportions;
        let joints: std::collections::BTreeSet<_> = changes.iter().map(|change| &change.joint).collect();
        assert_eq!(joints.len(), changes.len());
        changes.iter().map(|change| (change.scale - 1.0).abs() + change.length.abs()).sum::<f32>()
    };
    let near = ["Similar"; 5].map(&mut strayed);
    let far = ["Different"; 5].map(&mut strayed);
    assert!(near[0] > 0.0 && near.iter().sum::<f32>() < 0.8 * far.iter().sum::<f32>(), "{near:?} {far:?}");
}

#[test]
fn a_close_up_and_variations_end_with_the_pick_of_their_person() {
    let mut bench = Bench::open(None);
    bench.0.state_mut().1.document.set_crowd_size(3);
    bench.settle();
    bench.0.state_mut().1.pick(Some((0, 1)));
    bench.settle();
    ["Similar", "Face"].into_iter().for_each(|label| bench.click(label));
    assert!(bench.editor().close_up.is_some());
    bench.click("Back to everyone");
    assert!(bench.editor().close_up.is_none() && bench.editor().transport.playing);
    bench.click("Person");
    assert!(bench.0.query_by_label("variation 1").is_none());
}

#[test]
fn the_camera_follows_its_keys_again_after_a_close_up() {
    let mut bench = Bench::open(None);
    bench.0.state_mut().1.follows_keys = true;
    for (tab, follows) in [("Face", false), ("Body", true)] {
        bench.click(tab);
        assert_eq!(bench.editor().follows_keys, follows);
    }
}

#[test]
fn thumbnails_follow_the_edited_character_and_use_the_viewports_shaders() {
    let mut bench = Bench::open(None);
    let (gpu, editor) = (crate::Gpu::new().unwrap(), &mut bench.0.state_mut().1);
    editor.models.upload(&gpu, Vec::new()).unwrap();
    editor.studio = Some(crate::Studio::new(&gpu.device, &gpu.queue).unwrap());
    (editor.app.gpu, editor.frame_ms) = (Some(gpu), 1.0);
    editor.with_studio(|studio, crowds, scene| studio.picture(crowds, scene, [64, 64])).unwrap().unwrap();
    let pipelines = |editor: &Editor| editor.models.edited().gpu_model().unwrap().pipeline_count();
    let of_the_viewport = pipelines(editor);
    let (context, mut thumbnails) = (egui::Context::default(), Thumbnails::default());
    let mut green_fraction = |editor: &Editor| {
        let choice = editor.choices().remove(0);
        let subject = Subject::Parts(editor.look_resolver().nodes_of(&choice));
        let wanted = Thumbnail { shape: editor.trying_on(&choice, Some(&"hoodie".to_owned())), subject };
        let deadline = Instant::now() + Duration::from_secs(180);
        while thumbnails.get(egui::Id::NULL, wanted.clone(), [64, 64]).is_none_or(|(_, is_fresh)| !is_fresh) {
            assert!(Instant::now() < deadline, "it was never drawn");
            thumbnails.update(&context, editor);
            std::thread::sleep(Duration::from_millis(10));
        }
        let mut textures = context.tex_manager().write().take_delta();
        let images = textures.set.values().flatten().map(|delta| delta.image.clone());
        let egui::ImageData::Color(image) =
            images.into_iter().find(|image| image.resolution() == [64, 64]).unwrap();
        textures.clear();
        image.pixels().iter().filter(|pixel| pixel.g() / 2 > pixel.r().max(pixel.b())).count() as f32 / 4096.0
    };
    assert_eq!(green_fraction(editor), 0.0);
    assert_eq!(pipelines(editor), of_the_viewport);
    editor.set_color("hoodie", crate::character::Color::parse("#00c000"));
    editor.update(false);
    assert!(green_fraction(editor) > 0.15 && !editor.shows("hoodie"));
}

#[test]
fn the_first_screen_leads_to_each_start() {
    let start = |card: &str| {
        let mut bench = Bench::open(None);
        bench.0.state_mut().1.app.shows_start = true;
        bench.settle();
        bench.click(card);
        assert!(!bench.editor().app.shows_start);
        bench
    };
    assert!(!start("The figure").editor().is_unsaved());
    assert_eq!(start("A realistic human").editor().name(), "Realistic human");
    start("Your own file").0.get_by_label("Path");
    assert!(start("A crowd").editor().person_count() > 100);
}

#[test]
fn a_link_is_short_and_one_that_was_cut_says_so() {
    let mut bench = Bench::open(None);
    bench.0.state_mut().1.app.address = Some(String::new());
    bench.click("athlete");
    let link = bench.editor().link().unwrap();
    let new = link.strip_prefix("#shape=").unwrap();
    assert!(link.len() < 600, "{}", link.len());
    for whole in [new.to_owned(), format!("{new}).")] {
        let shape = CharacterShape::from_json(&text_in_link(&whole).unwrap()).unwrap();
        assert_eq!(shape.appearance(), bench.editor().shape().appearance());
    }
    let old = text_in_link(new).unwrap();
    for (payload, spared) in [(new, 8), (&old, 0)] {
        for length in 0..payload.len() - spared {
            assert!(text_in_link(&payload[..length]).unwrap_err().to_string().contains("cut short"));
        }
    }
}

#[test]
fn colours_are_offered_only_for_what_shows() {
    let mut bench = Bench::open(None);
    let has_frames = |bench: &Bench| bench.editor().visible_materials().contains(&"frames".to_owned());
    assert!(!has_frames(&bench));
    ["Look", "Extras", "Wear glasses"].into_iter().for_each(|label| bench.click(label));
    assert!(has_frames(&bench));
}
