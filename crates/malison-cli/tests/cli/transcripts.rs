//! Runs the `console` blocks of the manual and of `tests/cmd`. `TRYCMD=overwrite` brings them up to date.

use std::fs;
use std::path::{Path, PathBuf};

fn list_markdown_files(directory: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|file| file.extension().is_some_and(|extension| extension == "md")).collect()
}

/// Runs each page in its own new directory, which has copies of the repository's `examples` and `docs`.
fn run_transcripts(pages: Vec<PathBuf>) {
    let (root, temp_directory) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."), tempfile::tempdir().unwrap());
    let get_copy_path = |page: &PathBuf| temp_directory.path().join(page.file_name().unwrap());
    let cases = trycmd::TestCases::new();
    for page in &pages {
        fs::copy(page, get_copy_path(page)).unwrap();
        for directory in ["examples", "docs"] {
            dircpy::copy_dir(
                root.join(directory).canonicalize().unwrap(),
                get_copy_path(page).with_extension("in").join(directory),
            )
            .unwrap();
        }
        cases.case(get_copy_path(page));
    }
    cases
        .register_bin("malison", Path::new(env!("CARGO_BIN_EXE_malison")))
        .env("MALISON_CAMPAIGN", "campaign.malison")
        .run();
    if std::env::var("TRYCMD").is_ok_and(|mode| mode == "overwrite") {
        pages.iter().for_each(|page| fs::copy(get_copy_path(page), page).map(drop).unwrap());
    }
}

#[test]
fn manual_transcripts_match() {
    run_transcripts([list_markdown_files(Path::new("../..")), list_markdown_files(Path::new("../../docs"))].concat());
}

#[test]
fn command_transcripts_match() {
    run_transcripts(list_markdown_files(Path::new("tests/cmd")));
}
