//! Use cases that change the log.

use indexmap::IndexMap;
use itertools::Itertools;
use malison::play::{Ask, Party, RollRequest};
use malison::time::{DAY, HOUR, Seconds, parse_timestamp};
use malison::{Error, Rules};
use malison_campaign::{
    Amendment, AmendmentResult, Entry, EntryCommand, IdempotencyKey, Operation, RequestOptions, RequestStatus,
    RollReply, StateChanges, WriteEffect, WriteRequest,
};

use crate::app::App;
use crate::party::PartyView;
use crate::snapshot::Snapshot;

/// After an action this long, the GM is told of whatever waited for an action throughout.
const LONG_DURATION: Seconds = HOUR;

/// The state of a request whose caller collects the dice.
#[derive(Debug)]
pub enum Progress<T> {
    /// It is complete.
    Done(T),
    /// Nothing has changed. Add the answer to the request's dice, and call again.
    RollRequired(Box<RollRequest>),
}

/// All that a request did.
#[derive(Debug)]
pub enum WriteReport {
    /// It appended an entry.
    Appended(Box<ActionReport>),
    /// It made an amendment.
    Amended(Box<AmendmentReport>),
    /// It undid or redid these operations.
    Reverted(Vec<Operation>),
}

/// The result of an action.
#[derive(Debug)]
pub struct ActionReport {
    /// The new entry.
    pub entry: Entry,
    /// The rules and the party after it.
    pub after: Snapshot,
    /// Each alert that waited for an action throughout a long entry, with the names of the characters who had it.
    pub standing_alerts: IndexMap<String, Vec<String>>,
}

/// The result of an amendment, or its preview.
#[derive(Debug)]
pub struct AmendmentReport {
    /// The number of the entry that was corrected, inserted or struck out.
    pub number: i64,
    /// The heading of the entry that was struck out.
    pub struck: Option<String>,
    /// The first few entries from `number` on, after the amendment.
    pub entries: Vec<Entry>,
    /// The number of later entries that were replayed. If there are any, the GM should confirm the amendment first.
    pub later_count: usize,
    /// The later entries that can no longer happen as they did, each with the reason.
    pub dropped: Vec<String>,
    /// Every difference that it makes to the present.
    pub changes: Vec<StateChanges>,
    /// The ids of the characters whom it changes.
    pub changed_ids: Vec<malison::play::CharacterId>,
    /// The present after it.
    pub after: Snapshot,
}

impl From<AmendmentResult> for AmendmentReport {
    fn from(result: AmendmentResult) -> Self {
        let changes = result.list_changes();
        let AmendmentResult { number, deleted_heading: struck, entries, later_count, dropped, after, .. } = result;
        let changed =
            after.party.characters.iter().filter(|character| changes.iter().any(|it| it.name == character.name));
        let changed_ids = changed.map(|character| character.id).collect();
        Self { number, struck, entries, later_count, dropped, changes, changed_ids, after: after.into() }
    }
}

impl Snapshot {
    /// The clock and every sheet.
    pub fn view_party(&self) -> PartyView {
        PartyView::new(&self.rules, &self.party, None)
    }
}

/// The request that appends `command` or, with `before`, inserts it before that entry.
pub fn build_write_request(command: impl Into<EntryCommand>, before: Option<i64>) -> WriteRequest {
    match before {
        None => WriteRequest::Act(command.into()),
        number => Amendment { number, insert: Some(command.into()), ..Amendment::default() }.into(),
    }
}

/// The time on `day` at `hour`. Whichever is not given is taken from `now`.
pub fn resolve_clock_time(now: Seconds, day: Option<i64>, hour: Option<&str>) -> Result<Seconds, Error> {
    let day = day.unwrap_or(now / DAY + 1);
    hour.map_or_else(
        || parse_timestamp(day, "0").map(|midnight| midnight + now % DAY),
        |hour| parse_timestamp(day, hour),
    )
}

fn list_standing_alerts(rules: &Rules, before: &Party, after: &Party) -> IndexMap<String, Vec<String>> {
    let mut alerts: IndexMap<_, Vec<_>> = IndexMap::new();
    for (old, new) in before.characters.iter().zip(&after.characters).filter(|(old, _)| old.is_in_play()) {
        let pending_actions = new.list_pending_actions(rules).into_iter().map(|(action, _)| action).collect_vec();
        for (_, alert) in old
            .list_pending_actions(rules)
            .into_iter()
            .filter(|(action, _)| !new.is_alive() || pending_actions.contains(action))
        {
            alerts.entry(alert).or_default().push(new.name.clone());
        }
    }
    alerts
}

fn convert_progress<T>(result: Result<T, malison_campaign::Error>) -> Result<Progress<T>, Error> {
    match result {
        Err(malison_campaign::Error::RollRequired(roll)) => Ok(Progress::RollRequired(roll)),
        result => Ok(Progress::Done(result?)),
    }
}

impl App {
    /// Executes a request. If it needs a roll, it is stored in the campaign until [`answer_roll`](Self::answer_roll).
    pub fn submit_request(&mut self, request: WriteRequest, options: RequestOptions) -> Result<RequestStatus, Error> {
        Ok(self.get_campaign_mut()?.submit_request(request, RequestOptions { can_suspend: true, ..options })?)
    }

    /// Executes a request for a caller that collects the dice itself. From the first roll on, `options` expects the
    /// revision that the roll was requested at.
    pub fn execute_request(
        &mut self,
        request: &WriteRequest,
        options: &mut RequestOptions,
    ) -> Result<Progress<WriteReport>, Error> {
        if options.dice.ask != Ask::Never && options.expected_revision.is_none() {
            options.expected_revision = Some(self.get_status()?.revision);
        }
        let options = RequestOptions { can_suspend: false, idempotency_key: None, ..options.clone() };
        let effect = match convert_progress(self.get_campaign_mut()?.submit_request(request.clone(), options))? {
            Progress::RollRequired(roll) => return Ok(Progress::RollRequired(roll)),
            Progress::Done(RequestStatus::Done(result)) => result.effect,
            Progress::Done(RequestStatus::Waiting(_)) => None,
        };
        Ok(Progress::Done(match *effect.expect("a request that is neither suspended nor retried has an effect") {
            WriteEffect::Appended(entry, states) => {
                let [before, after] = *states;
                let is_long = entry.end - entry.start >= LONG_DURATION;
                let standing_alerts = if is_long {
                    list_standing_alerts(&after.rules, &before.party, &after.party)
                } else {
                    IndexMap::new()
                };
                WriteReport::Appended(Box::new(ActionReport { entry, after: after.into(), standing_alerts }))
            }
            WriteEffect::Amended(result) => WriteReport::Amended(Box::new(result.into())),
            WriteEffect::Reverted(operations) => WriteReport::Reverted(operations),
        }))
    }

    /// Makes an amendment and rolls it back. `options` is left expecting the current revision, so that the same
    /// amendment with it gives exactly this result or is a conflict.
    pub fn preview_amendment(
        &self,
        amendment: &Amendment,
        options: &mut RequestOptions,
    ) -> Result<Progress<AmendmentReport>, Error> {
        if options.expected_revision.is_none() {
            options.expected_revision = Some(self.get_status()?.revision);
        }
        convert_progress(self.get_campaign()?.preview_amendment(amendment, options).map(AmendmentReport::from))
    }

    /// How the last operation changed the present, if it was an amendment.
    pub fn get_last_amendment_changes(&self) -> Result<Option<Vec<StateChanges>>, Error> {
        self.read(|transaction| transaction.get_last_amendment_changes())
    }

    /// The status of the request that was submitted with this key, if one was.
    pub fn find_request_status(&self, key: &IdempotencyKey) -> Result<Option<RequestStatus>, Error> {
        self.read(|transaction| transaction.find_request_status(key))
    }

    /// Replies to the prompt with this ticket. It is a conflict if the prompt has been answered already.
    pub fn answer_roll(&mut self, ticket: &str, reply: RollReply) -> Result<RequestStatus, Error> {
        Ok(self.get_campaign_mut()?.answer_roll(ticket, reply)?)
    }

    /// Discards the request that waits on this ticket.
    pub fn cancel_request(&mut self, ticket: &str) -> Result<(), Error> {
        Ok(self.get_campaign_mut()?.cancel_request(ticket)?)
    }
}
