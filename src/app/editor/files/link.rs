//! Links that carry a shape of the figure: its JSON, compressed by zlib, in URL-safe Base64.

use crate::CharacterShape;
use crate::app::editor::state::Editor;
use crate::character::TargetModel;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use std::io::Read;

impl Editor {
    /// Whether a link can carry the shape. It cannot outside a browser, nor for a character that needs files.
    pub fn has_link(&self) -> bool {
        let needs_files =
            self.is_full_scene() || self.model_path().is_some() || !self.shape().files().is_empty();
        self.app.address.is_some() && !needs_files
    }

    pub fn link(&self) -> Option<String> {
        let address = self.app.address.as_ref().filter(|_| self.has_link())?;
        let shape =
            CharacterShape { target: Some(TargetModel::Figure.to_string().into()), ..self.shape().clone() };
        let (text, mut packed) = (serde_json::to_vec(&shape).ok()?, Vec::new());
        flate2::read::ZlibEncoder::new(&text[..], flate2::Compression::best())
            .read_to_end(&mut packed)
            .ok()?;
        Some(format!("{address}#shape={}", URL_SAFE_NO_PAD.encode(packed)))
    }
}

/// The text of the shape file in what follows a link's `#shape=`. Links of release 0e96111 have it uncompressed.
#[cfg(any(feature = "web", test))]
pub(crate) fn text_in_link(payload: &str) -> crate::Result<String> {
    const MAX_BYTES: u64 = 1 << 20;
    let unpacked = || {
        // A link in a sentence often takes its full stop or its bracket along.
        let code = payload.trim_end_matches(['.', ',', ')', '>', '!', '?']);
        let (packed, mut text) = (URL_SAFE_NO_PAD.decode(code).ok()?, String::new());
        flate2::read::ZlibDecoder::new(&packed[..])
            .take(MAX_BYTES)
            .read_to_string(&mut text)
            .ok()
            .map(|_| text)
    };
    let text = if payload.starts_with('{') { Some(payload.to_owned()) } else { unpacked() };
    text.filter(|text| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()).ok_or_else(|| {
        crate::base::error::invalid!(
            "This link was cut short or changed on its way here. Ask for the whole of it again."
        )
    })
}
