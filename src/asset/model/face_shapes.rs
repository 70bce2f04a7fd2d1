//! The names of ARKit's 52 facial shapes, and the 15 Oculus visemes as mixes of them. The figure's generator reads this too.

/// A name that ends in `*` stands for its left and right shapes.
pub(crate) const ARKIT: &str = "browDown* browInnerUp browOuterUp* cheekPuff cheekSquint* eyeBlink* eyeLookDown* eyeLookIn* \
    eyeLookOut* eyeLookUp* eyeSquint* eyeWide* jawForward jaw* jawOpen mouthClose mouthDimple* mouthFrown* mouthFunnel \
    mouth* mouthLowerDown* mouthPress* mouthPucker mouthRollLower mouthRollUpper mouthShrugLower mouthShrugUpper \
    mouthSmile* mouthStretch* mouthUpperUp* noseSneer* tongueOut";

pub(crate) const VISEMES: [(&str, &[(&str, f32)]); 15] = [
    // Silence is the face at rest, but other programs drop a shape that moves nothing.
    ("sil", &[("mouthPress*", 0.1)]),
    ("PP", &[("mouthPress*", 0.7), ("mouthRollLower", 0.3), ("mouthRollUpper", 0.3)]),
    ("FF", &[("jawOpen", 0.08), ("mouthRollLower", 0.75), ("mouthUpperUp*", 0.35)]),
    ("TH", &[("jawOpen", 0.22), ("tongueOut", 0.45), ("mouthUpperUp*", 0.2)]),
    ("DD", &[("jawOpen", 0.18), ("mouthLowerDown*", 0.25), ("mouthUpperUp*", 0.2), ("mouthStretch*", 0.1)]),
    ("kk", &[("jawOpen", 0.26), ("mouthLowerDown*", 0.25), ("mouthStretch*", 0.2)]),
    ("CH", &[("jawOpen", 0.08), ("mouthFunnel", 0.6), ("mouthUpperUp*", 0.25), ("mouthLowerDown*", 0.25)]),
    ("SS", &[("jawOpen", 0.04), ("mouthLowerDown*", 0.45), ("mouthUpperUp*", 0.3), ("mouthSmile*", 0.2)]),
    ("nn", &[("jawOpen", 0.15), ("mouthLowerDown*", 0.15), ("tongueOut", 0.1)]),
    ("RR", &[("jawOpen", 0.12), ("mouthFunnel", 0.35), ("mouthPucker", 0.3)]),
    ("aa", &[("jawOpen", 0.55), ("mouthLowerDown*", 0.2), ("mouthUpperUp*", 0.15)]),
    ("E", &[("jawOpen", 0.3), ("mouthStretch*", 0.3), ("mouthSmile*", 0.2), ("mouthUpperUp*", 0.2)]),
    ("I", &[("jawOpen", 0.15), ("mouthStretch*", 0.3), ("mouthSmile*", 0.35), ("mouthLowerDown*", 0.3)]),
    ("O", &[("jawOpen", 0.4), ("mouthFunnel", 0.55), ("mouthPucker", 0.35)]),
    ("U", &[("jawOpen", 0.14), ("mouthFunnel", 0.35), ("mouthPucker", 0.8)]),
];

pub(crate) fn both_sides(name: &str) -> Vec<String> {
    name.strip_suffix('*')
        .map_or(vec![name.to_owned()], |stem| vec![format!("{stem}Left"), format!("{stem}Right")])
}
