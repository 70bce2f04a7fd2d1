//! The expressions that every VRM app knows, and the sliders that other faces make them with.

pub(crate) struct VrmPreset {
    pub name: &'static str,
    /// Its name in VRM 0.x.
    pub old_name: &'static str,
    /// Other ways to make it, the best first. Each is one or more sliders, in lower case and without marks.
    pub recipes: &'static [&'static str],
}

const fn preset(name: &'static str, old_name: &'static str, recipes: &'static [&'static str]) -> VrmPreset {
    VrmPreset { name, old_name, recipes }
}

pub(crate) const VRM_PRESETS: [VrmPreset; 18] = [
    preset("happy", "joy", &["fclalljoy", "smile", "mouthsmileleft mouthsmileright", "mouthsmile"]),
    preset(
        "angry",
        "angry",
        &["fclallangry", "anger", "browdownleft browdownright nosesneerleft nosesneerright"],
    ),
    preset("sad", "sorrow", &["fclallsorrow", "browinnerup mouthfrownleft mouthfrownright", "frown"]),
    preset("relaxed", "fun", &["fclallfun", "eyesquintleft eyesquintright mouthdimpleleft mouthdimpleright"]),
    preset(
        "surprised",
        "surprised",
        &[
            "fclallsurprised",
            "surprise",
            "browinnerup browouterupleft browouterupright eyewideleft eyewideright",
        ],
    ),
    preset("aa", "a", &["visemeaa", "vaa", "fclmtha", "jawopen", "mouthopen"]),
    preset("ih", "i", &["visemei", "visemeih", "vih", "fclmthi"]),
    preset("ou", "u", &["visemeu", "visemeou", "vou", "fclmthu", "mouthpucker"]),
    preset("ee", "e", &["visemee", "ve", "fclmthe"]),
    preset("oh", "o", &["visemeo", "visemeoh", "voh", "fclmtho", "mouthfunnel"]),
    preset(
        "blink",
        "blink",
        &["fcleyeclose", "eyeblinkleft eyeblinkright", "blinkleft blinkright", "eyesclosed"],
    ),
    preset("blinkLeft", "blink_l", &["fcleyecloseleft", "eyeblinkleft"]),
    preset("blinkRight", "blink_r", &["fcleyecloseright", "eyeblinkright"]),
    preset("lookUp", "lookup", &["eyelookupleft eyelookupright"]),
    preset("lookDown", "lookdown", &["eyelookdownleft eyelookdownright"]),
    preset("lookLeft", "lookleft", &["eyelookoutleft eyelookinright"]),
    preset("lookRight", "lookright", &["eyelookinleft eyelookoutright"]),
    preset("neutral", "neutral", &[]),
];
