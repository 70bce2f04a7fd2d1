//! Types of people, populations and ages.

use crate::support::*;
use serde_json::{Value, json};
use shapewright::{CharacterShape, Crowd, Measure, Model, Shot, Variety};

fn people(model: &Model, shape: Value, count: usize) -> Vec<CharacterShape> {
    let crowd = Crowd::varied(model, &shape_of(shape), count, &Variety::default()).unwrap();
    crowd.ids().map(|id| crowd.shape(id).unwrap()).collect()
}

fn value(shape: &CharacterShape, name: &str) -> f32 {
    shape.sliders.iter().find(|slider| slider.name == name).map_or(0.0, |slider| slider.value)
}

fn wears(shape: &CharacterShape, parts: &str) -> bool {
    parts.split(' ').any(|part| shape.show.iter().any(|shown| shown == part))
}

fn fraction(people: &[CharacterShape], holds: impl Fn(&CharacterShape) -> bool) -> f32 {
    people.iter().filter(|person| holds(person)).count() as f32 / people.len() as f32
}

#[test]
fn any_model_may_have_types_with_shares() {
    let types = json!([[
        {"name": "stout", "share": 1, "sliders": {"weight": [0.8, 1]}, "choose": [["hoodie"]]},
        {"name": "slim", "share": 3, "sliders": {"weight": [-1, -0.8]}, "hide": ["hoodie"]},
    ]]);
    let all = people(&FIGURE, json!({"variety": {"types": types}}), 400);
    assert!((0.18..0.32).contains(&fraction(&all, |person| value(person, "weight") >= 0.8)));
    assert!(all.iter().all(|person| value(person, "weight").abs() >= 0.8
        && wears(person, "hoodie") == (value(person, "weight") > 0.0)));
    let rules = json!({"types": types, "populations": {"feast": {"slim": 0}}, "population": "Feast"});
    assert_eq!(
        fraction(&people(&FIGURE, json!({"variety": rules}), 50), |person| wears(person, "hoodie")),
        1.0
    );
}

#[test]
fn a_default_crowd_is_of_every_age_and_is_dressed_to_suit() {
    let all = people(&HUMAN, json!({}), 1500);
    let is_child = |person: &CharacterShape| value(person, "age") < -0.1;
    assert!(
        (0.08..0.2).contains(&fraction(&all, is_child))
            && (0.1..0.25).contains(&fraction(&all, |person| value(person, "age") > 0.6))
    );
    for person in &all {
        let (is_man, parts) = (value(person, "sex") > 0.0, &person.show);
        assert!(
            wears(
                person,
                "t_shirt striped_top polo shirt check_shirt sweater turtleneck hoodie dress long_dress"
            ),
            "{parts:?}"
        );
        assert!(
            wears(
                person,
                "jeans trousers work_trousers leggings shorts skirt long_skirt dress long_dress suit"
            ),
            "{parts:?}"
        );
        assert!(
            !wears(person, "short_beard full_beard moustache receding_hair") || (is_man && !is_child(person)),
            "{parts:?}"
        );
        assert!(!wears(person, "tie") || (wears(person, "suit") && wears(person, "shirt")), "{parts:?}");
        assert!(wears(person, "hard_hat") == wears(person, "safety_vest"), "{parts:?}");
    }
    for (sex, mean) in [(-1.0, 1.62), (1.0, 1.75)] {
        let adults = all
            .iter()
            .filter(|person| value(person, "age") > 0.0 && sex * value(person, "sex") > 0.0)
            .take(40);
        let height = |person: &CharacterShape| {
            let mut body = unshaped();
            body.sliders.clone_from(&person.sliders);
            HUMAN.measures(&body).unwrap()[&Measure::Height]
        };
        let heights: Vec<f32> = adults.map(height).collect();
        assert!(
            (heights.iter().sum::<f32>() / 40.0 - mean).abs() < 0.04
                && heights.iter().all(|height| (height - mean).abs() < 0.2),
            "{heights:?}"
        );
    }
}

#[test]
fn a_population_or_a_range_of_ages_may_be_asked_for() {
    let ages = |rules: Value| people(&HUMAN, json!({"variety": rules}), 200);
    assert!(fraction(&ages(json!({"population": "families"})), |person| value(person, "age") < -0.3) > 0.28);
    assert!(
        fraction(&ages(json!({"population": "commuters"})), |person| wears(person, "suit blazer coat")) > 0.4
    );
    let pupils = ages(json!({"ages": [8, 12]}));
    assert!(
        pupils
            .iter()
            .all(|person| (-0.626..-0.299).contains(&value(person, "age")) && !wears(person, "suit coat"))
    );

    let refusal = |model: &Model, rules: Value| {
        Crowd::varied(model, &shape_of(json!({"variety": rules})), 2, &Variety::default()).unwrap_err()
    };
    assert_says(refusal(&HUMAN, json!({"population": "comuters"})), &["commuters"]);
    assert_says(refusal(&FIGURE, json!({"ages": [8, 12]})), &["years"]);
}

#[test]
fn the_old_and_the_small_walk_more_slowly() {
    let group = |ages: [u32; 2], z: i32| json!({"character": "builtin:human", "ages": ages, "count": 12, "path": [[-200, z], [200, z]], "width": 8});
    let scene = json!({"groups": [group([25, 40], 0), group([80, 90], 20), group([3, 5], 40)]});
    let mut shot = Shot::from_json(&scene.to_string(), ".").unwrap();
    shot.seek(1.0).unwrap();
    let before = shot.people();
    shot.seek(3.0).unwrap();
    let speed = |group: usize| {
        before
            .iter()
            .zip(shot.people())
            .filter(|(a, _)| a.group == group)
            .map(|(a, b)| a.position.distance(b.position))
            .sum::<f32>()
            / 24.0
    };
    let [adults, elders, children] = [0, 1, 2].map(speed);
    assert!(
        (1.15..1.45).contains(&adults) && (0.85..0.85 * adults).contains(&elders) && children < 0.85 * adults,
        "{adults} {elders} {children}"
    );
}
