//! The import page's previews, and what confirming one does.

use serde_json::json;

use crate::FORM_HEADER;
use crate::test_server::TestServer;

fn preview_import(server: &TestServer, text: &str) -> String {
    let format_part =
        |name, value| format!("--part\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{value}\r\n");
    let body = format!("{}{}--part--\r\n", format_part("kind", "table"), format_part("text", text));
    server.send_as_gm("POST", "/import", &[("content-type", "multipart/form-data; boundary=part")], &body).text
}

#[test]
fn a_tables_secret_survives_the_preview_and_never_reaches_a_player() {
    let server = TestServer::with_characters(&["Gunther"]);
    let preview = preview_import(&server, "1-2 Horns: they curl %%A spy knows%%");
    assert!(preview.contains("<th>GM only</th>") && preview.contains("<td>A spy knows</td>"), "{preview}");
    let (_, rest) = preview.split_once("name=\"table.0\" value=\"").unwrap();
    let fields = [("table.0", rest.split('"').next().unwrap()), ("as.0", "wfrp.minor_mutations")];
    let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
    assert_eq!(server.send_as_gm("POST", "/import/table", &[FORM_HEADER], &body).status, 303);
    assert!(server.get("/api/rules/wfrp").text.contains("secret = \"A spy knows\""));

    server.post("/api/commands", json!({ "adjust": { "who": ["Gunther"], "add": ["mutation=Horns"] } })).parse_json();
    let player_page = server.get(&server.create_player_link("Gunther")).text;
    assert!(player_page.contains("Horns") && !player_page.contains("spy"), "{player_page}");
}

#[test]
fn two_downloaded_packs_coexist_and_the_preview_names_conflicts() {
    let (source, destination) = (TestServer::with_characters(&[]), TestServer::with_characters(&[]));
    source
        .post("/api/rules", json!([{ "set": ["succumb_at_once", true] }, { "set": ["threshold_points", 5] }]))
        .parse_json();
    let [wfrp_pack, maledictum_pack] =
        ["wfrp", "maledictum"].map(|game| source.get(&format!("/api/rules/{game}")).text);
    destination.add_pack(&wfrp_pack);
    assert!(!preview_import(&destination, &maledictum_pack).contains("replaces"));
    destination.add_pack(&maledictum_pack);
    assert_eq!(destination.get("/api/rules/wfrp").text, wfrp_pack);

    destination.post("/api/rules", json!([{ "set": ["threshold_points", 3] }])).parse_json();
    let preview = preview_import(&destination, &wfrp_pack.replace("= 5", "= 4"));
    for expected in ["loses these values", "value = 5", "<code>settings.threshold_points</code> comes later"] {
        assert!(preview.contains(expected), "{expected}: {preview}");
    }
}
