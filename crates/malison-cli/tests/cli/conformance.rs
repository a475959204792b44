//! The same requests through the command line, the API and the pages give the same results and the same errors.

use serde_json::{Value, json};

use crate::test_directory::{TestDirectory, decode_utf8};
use crate::test_server::TestServer;

/// One request in each host's form: the arguments, the API's path and body, and the page's path and fields.
type Request = (&'static str, (&'static str, Value), (&'static str, &'static str));

struct Hosts {
    directories: [TestDirectory; 3],
    api: TestServer,
    pages: TestServer,
}

impl Hosts {
    fn new() -> Self {
        let directories = [(); 3].map(|()| TestDirectory::with_gunther("--corruption 5"));
        let [api, pages] = [1, 2].map(|index| TestServer::new(directories[index].build_command("serve --port 0")));
        Self { directories, api, pages }
    }

    /// Sends a write to each host's own campaign, and returns the error if all reject it.
    fn send_write(&self, (arguments, (api_path, body), (page_path, fields)): Request) -> Option<Value> {
        let output = self.directories[0].run_with_input(&format!("{arguments} --json"), "");
        let (api_status, api_text) = self.api.try_request("POST", api_path, &body.to_string());
        let (page_status, page) = self.pages.try_request("POST", page_path, fields);
        let campaigns = self
            .directories
            .each_ref()
            .map(|directory| (directory.run_json("show --all"), directory.run_json("log --all")));
        assert!(campaigns[0] == campaigns[1] && campaigns[0] == campaigns[2], "`{arguments}` gave {campaigns:#?}");
        assert_eq!([api_status < 400, page_status < 400], [output.status.success(); 2], "{arguments}: {api_text}");
        let error: Value = serde_json::from_str(&decode_utf8(&output.stderr)).ok()?;
        assert_eq!((&error, api_status), (&serde_json::from_str(&api_text).unwrap(), page_status));
        let page = page.replace("<code>", "`").replace("</code>", "`").to_lowercase();
        assert!(page.contains(&error["error"].as_str().unwrap().to_lowercase()), "{error} is not in {page}");
        Some(error)
    }
}

#[test]
fn writes_give_the_same_campaign() {
    let hosts = Hosts::new();
    let requests: [Request; 11] = [
        (
            "add Elsa --game wfrp",
            ("/api/characters", json!({ "name": "Elsa", "game": "wfrp" })),
            ("/characters/new", "name=Elsa&game=wfrp"),
        ),
        (
            "expose Gunther,Elsa handling-pure --for 3turns --own Elsa:clothing",
            (
                "/api/actions/expose",
                json!({ "who": ["Gunther", "Elsa"], "options": { "kind": "handling-pure", "for": "3turns" }, "own": { "Elsa": { "clothing": true } } }),
            ),
            ("/act", "do=expose&who=Gunther&who=Elsa&o.kind=handling-pure&o.for=3turns&own.Elsa=clothing"),
        ),
        (
            "advance --until-event",
            ("/api/actions/advance", json!({ "until_event": true })),
            ("/act", "do=advance&until=yes"),
        ),
        (
            "rename Elsa Ilse",
            ("/api/commands", json!({ "rename": { "who": "Elsa", "to": "Ilse" } })),
            ("/characters/2", "who=@2&edit=rename&value=Ilse"),
        ),
        (
            "adjust Ilse ci-=d6",
            ("/api/commands", json!({ "adjust": { "who": ["Ilse"], "set": ["ci-=d6"] } })),
            ("/characters/2", "who=@2&edit=set&what=ci&how=-%3D&value=d6"),
        ),
        (
            "shield Ilse --before 3 --yes",
            (
                "/api/amend",
                json!({ "number": 3, "insert": { "command": { "step": { "action": "shield", "who": ["Ilse"] } } } }),
            ),
            ("/act", "do=shield&who=Ilse&before=3"),
        ),
        (
            "amend 3 --strike --yes",
            ("/api/amend", json!({ "number": 3, "strike": true })),
            ("/order", r#"order={"amend":{"number":3,"strike":true}}"#),
        ),
        ("undo", ("/api/undo", json!({})), ("/order", r#"order={"undo":1}"#)),
        ("redo", ("/api/redo", json!({})), ("/order", r#"order={"redo":1}"#)),
        (
            "rules set week_days=8",
            ("/api/rules", json!([{ "set": ["week_days", 8] }])),
            ("/rules", "name=week_days&value=8"),
        ),
        (
            "advance 1week",
            ("/api/actions/advance", json!({ "options": { "by": "1week" } })),
            ("/act", "do=advance&o.by=1week"),
        ),
    ];
    for request in requests {
        assert_eq!(hosts.send_write(request), None);
    }
}

#[test]
fn errors_have_the_same_kind_and_message() {
    let hosts = Hosts::new();
    let requests: [(Request, &str); 5] = [
        (
            ("shield Gunter", ("/api/actions/shield", json!({ "who": ["Gunter"] })), ("/act", "do=shield&who=Gunter")),
            "unknown_name",
        ),
        (
            ("leave Gunther", ("/api/actions/leave", json!({ "who": ["Gunther"] })), ("/act", "do=leave&who=Gunther")),
            "not_allowed",
        ),
        (
            (
                "advance 101years",
                ("/api/actions/advance", json!({ "options": { "by": "101years" } })),
                ("/act", "do=advance&o.by=101years"),
            ),
            "limit_exceeded",
        ),
        (("redo", ("/api/redo", json!({})), ("/order", r#"order={"redo":1}"#)), "not_allowed"),
        (
            (
                "rules set week_dais=8",
                ("/api/rules", json!([{ "set": ["week_dais", 8] }])),
                ("/rules", "name=week_dais&value=8"),
            ),
            "unknown_name",
        ),
    ];
    for (request, expected_kind) in requests {
        assert_eq!(hosts.send_write(request).unwrap()["kind"], expected_kind);
    }
}

#[test]
fn questions_get_the_same_answer_under_the_same_rules() {
    let directory = TestDirectory::with_gunther("--corruption 5");
    directory.run_json("rules add gentler");
    let server = TestServer::new(directory.build_command("serve --port 0"));
    let steps = json!([{ "action": "expose", "who": ["Gunther"], "options": { "kind": "handling-pure" } }]);
    let sweep = json!({ "example": "inquest", "vary": ["corruption=0,4"] });
    for (arguments, api_path, body, page_path, probability_pointer) in [
        (
            "expose Gunther handling-pure --odds",
            "/api/odds",
            json!({ "steps": steps }),
            "/act/odds?do=expose&who=Gunther&o.kind=handling-pure",
            "/characters/0/measures/mutated/1",
        ),
        (
            "lab timeline inquest",
            "/api/lab/timeline",
            json!({ "example": "inquest" }),
            "/lab/answer?example=inquest",
            "/risk",
        ),
        (
            "lab sweep inquest corruption=0,4",
            "/api/lab/sweep",
            sweep,
            "/lab/answer?example=inquest&question=sweep&vary=corruption&values=0,4",
            "/points/1/value",
        ),
        (
            "lab party mine --house-rules --with steps.2.for=5turns",
            "/api/lab/party",
            json!({ "example": "mine", "house_rules": true, "set": { "steps.2.for": "5turns" } }),
            "/lab/answer?example=mine&question=party&house-rules=yes&set.steps.2.for=5turns",
            "/anyone/figures/mutated/value",
        ),
    ] {
        let (answer, page) = (directory.run_json(arguments), decode_utf8(&server.request_bytes("GET", page_path, "")));
        assert_eq!(
            answer,
            serde_json::from_slice::<Value>(&server.request_bytes("POST", api_path, &body.to_string())).unwrap()
        );
        let percentage = malison::lab::format_percent(answer.pointer(probability_pointer).unwrap().as_f64().unwrap());
        let rules = format!("under {}.", answer["rules"].as_str().unwrap());
        assert!(
            page.contains(&percentage.replace('<', "&lt;").replace('>', "&gt;")) && page.contains(&rules),
            "{percentage} {rules} is not in {page}"
        );
    }
}
