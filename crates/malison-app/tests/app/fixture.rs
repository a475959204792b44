use malison::pack::Value;
use malison::play::{Command, Step};
use malison_app::{App, Campaign, CampaignOptions, RequestOptions, RequestStatus, WriteRequest};

/// Parses `add G wfrp: ci=50` or `expose G: kind=wound`.
pub fn parse_command(line: &str) -> Command {
    let (head, options) = line.split_once(':').unwrap_or((line, ""));
    let (mut words, options) = (head.split_whitespace().map(String::from), Value::options(options));
    match words.next().unwrap() {
        action if action == "add" => Command::Add { name: words.next().unwrap(), game: words.next(), options },
        action => Command::Step(Step { action, who: words.collect(), options, ..Step::default() }),
    }
}

pub fn create_in_memory(seed: u64) -> App {
    let options = CampaignOptions { seed: Some(seed), ..CampaignOptions::default() };
    Campaign::create_in(rusqlite::Connection::open_in_memory().unwrap(), options).unwrap().into()
}

#[track_caller]
pub fn submit(app: &mut App, request: impl Into<WriteRequest>) -> RequestStatus {
    app.submit_request(request.into(), RequestOptions::default()).unwrap()
}
