//! The packs that come with Malison.

use super::PackFile;

macro_rules! packs {
    ($built_in:literal: $($file:literal),* $(,)?) => {
        vec![$(PackFile {
            file: $file.into(),
            text: include_str!(concat!("../../packs/", $file)).into(),
            built_in: $built_in,
        }),*]
    };
}

/// Returns the packs of the five rule texts, in ascending order of precedence.
pub fn list_built_in_packs() -> Vec<PackFile> {
    packs![true:
        "common.toml",
        "wfrp/wfrp.toml",
        "wfrp/warpstone.toml",
        "wfrp/mutations.toml",
        "wfrp/magic-items.toml",
        "wfrp/taint.toml",
        "maledictum/maledictum.toml",
        "maledictum/changes.toml",
        "feng-shui/warping.toml",
        "feng-shui/aesthetics.toml",
    ]
}

/// The house-rule packs that a GM may add by name.
pub fn list_optional_packs() -> Vec<PackFile> {
    packs![false: "optional/full-catastrophes.toml", "optional/gentler.toml"]
}
