//! How a crowd of the figure differs.

use super::piece::{BOTTOMS, HATS, TOPS};
use serde_json::{Map, Value, json};

/// Skin, hair and eyes that are found together.
const COMPLEXIONS: [[&str; 3]; 3] = [
    [
        "f4d2ba efc2a2 e9b393 e4b08a",
        "d8b470 b98a48 a4501f 7d4e2a 54341e 2a1d16",
        "3f6f9c 5b8199 4a7a55 6a5a32 573620",
    ],
    ["dcae7e d09c6c c48a5c b87c52", "1a1513 1a1513 2a1b13 3f2818 5e3a20", "4a2c18 38210f 5f4a24 4c6340"],
    ["a46a44 8f5837 7a472c 633822 52301f", "121011 121011 1c1411 2a1a12", "38210f 2a180c 4a2c18"],
];

/// Tops, then what is below them, then hats and bags. Any of one row go together.
const WARDROBES: [[&str; 3]; 5] = [
    [
        "c8402f e07b39 e2b23a 8f2f3c f0e6d2 d98a80",
        "23344f 2f5578 27292e 5f7fa3",
        "23344f e2b23a c8402f f0e6d2",
    ],
    [
        "6d7f3f 3d6b4f a9562f c99a45 e6dcc4 7a5236",
        "4a3828 b09a6e 3b4230 cfc4a8",
        "a9562f 3d6b4f c99a45 4a3828",
    ],
    [
        "2a6f97 27406b 2f9c9a 8fbfdc f2f0ea 4f63b8",
        "cfc6b2 54575e 1f2a40 a8946c",
        "f2f0ea 27406b e07b39 2f9c9a",
    ],
    [
        "e7a2b4 a99ad6 9fd0b4 f0d87e 7d4f9c c2486b",
        "e8e2d4 5f7fa3 3c3a52 8d939b",
        "f2ede2 7d4f9c c2486b 9fd0b4",
    ],
    [
        "2b2d33 8d939b eceae6 1f4d3f 5c2233 3e9c4f",
        "1e1f23 54575e 2f5578 7a2f3c",
        "c8402f 2b2d33 e2b23a 8d939b",
    ],
];

fn colours(list: &str) -> Value {
    list.split(' ').map(|digits| format!("#{digits}")).collect()
}

fn scheme([skin, hair, eyes]: [&str; 3], [tops, bottoms, extras]: [&str; 3]) -> Value {
    let kinds: [(&[&str], &str); 6] = [
        (&["skin"], skin),
        (&["hair"], hair),
        (&["eyes"], eyes),
        (&["jersey", "sweater", "hoodie", "jacket", "dress"], tops),
        (&["denim", "slacks", "shorts", "skirt"], bottoms),
        (&["cap", "beanie", "backpack"], extras),
    ];
    let palettes = kinds
        .into_iter()
        .flat_map(|(names, list)| names.iter().map(move |&name| (name.to_owned(), colours(list))));
    palettes.collect::<Map<_, _>>().into()
}

fn none_of(sliders: &[&str]) -> Value {
    sliders.iter().map(|&name| (name.to_owned(), json!([0, 0]))).collect::<Map<_, _>>().into()
}

pub fn rules() -> Value {
    let schemes =
        COMPLEXIONS.into_iter().flat_map(|complexion| WARDROBES.map(|wardrobe| scheme(complexion, wardrobe)));
    let hats: Vec<Option<&str>> = HATS.map(Some).into_iter().chain([None; 5]).collect();
    let other_hair = ["curly_hair", "long_hair"];
    let over_hair = [&HATS[..], &other_hair].concat();
    let with = |slider: &str, sliders: &[&str], hide: &[&str]| json!({ "slider": slider, "between": [0.2, 1], "sliders": none_of(sliders), "hide": hide });
    json!({
        "choose": [
            TOPS,
            BOTTOMS,
            ["shoes", "boots", "loafers"],
            ["hair", "hair", "curly_hair", "long_hair"],
            hats,
            ["backpack", null, null, null, null],
        ],
        "palettes": {
            "canvas": colours("eeb02e c8402f 2f5578 2b2d33 e6e2d8 3d8f6b"),
            "boots": colours("8a5a32 5a3a22 2a2624 b08850"),
            "loafers": colours("6e3328 2a2624 7a5230 27344f"),
            "sun_hat": colours("e3c88a f0e6d2 c9a568 7f8f5a"),
            "frames": colours("23262e 5a3420 a8322c b8a05a"),
        },
        "schemes": schemes.collect::<Vec<_>>(),
        "when": [
            { "slider": "age", "between": [-1, -0.3], "sliders": none_of(&["beard", "moustache", "baldness"]) },
            { "slider": "age", "between": [0.45, 1], "sliders": none_of(&["pigtails"]), "palettes": { "hair": colours("5d5650 77706a 8c857d") } },
            { "slider": "age", "between": [0.6, 1], "palettes": { "hair": colours("a29e98 c2beb8 e0ddd6") } },
            with("baldness", &["pigtails", "bun", "quiff", "hair_volume"], &[&other_hair[..], &["dress", "skirt"]].concat()),
            { "slider": "baldness", "between": [0.2, 1], "sliders": { "hair_length": [-0.6, 0.1] } },
            with("beard", &["pigtails"], &["dress", "skirt"]),
            with("moustache", &["pigtails"], &["dress", "skirt"]),
            with("bun", &["pigtails"], &over_hair),
            with("pigtails", &[], &over_hair),
            with("quiff", &[], &HATS),
        ],
    })
}
