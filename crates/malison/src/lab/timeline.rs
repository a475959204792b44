//! The cumulative probabilities of mutation and of each fate over the duration of a plan.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::Serialize;

use super::chart::compute_round_step;
use super::tune::TOLERANCE;
use super::{Chart, Estimate, Lab, Report, Scale, Series, Unit, steps};

use crate::formatting::format_count;
use crate::odds::{MAX_SAMPLE_TIMES, Method, MethodUsed, Question, TimelineSample};
use crate::play::{Plan, ResolvedStep};
use crate::time::format_duration;
use crate::{Error, Rules, error};

/// The maximum number of intervals in a curve, and in each subdivision of a gap that contains a crossing.
const MAX_INTERVALS: i64 = 120;
/// Enough subdivisions to narrow a century to a second.
const MAX_REFINEMENT_ROUNDS: usize = 8;
const QUANTILES: [f64; 3] = [0.1, 0.5, 0.9];

/// The probabilities over a plan's duration, for each character.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
pub struct Timeline {
    /// What its times count.
    pub pace: TimeAxisUnit,
    /// How long the plan is.
    pub length: i64,
    /// The risk that [`Curve::longest`] stays within.
    pub risk: f64,
    /// Each character's.
    pub characters: Vec<CharacterTimeline>,
}

/// What a timeline's times count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TimeAxisUnit {
    /// Seconds since the start.
    Seconds,
    /// Steps taken, in a plan that does not move the clock.
    Steps,
}

/// One character's timeline.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
pub struct CharacterTimeline {
    /// Their name.
    pub name: String,
    /// The times of each curve's points.
    pub times: Vec<i64>,
    /// `mutated`, `lost`, and each fate that has a chance.
    pub curves: Vec<Curve>,
}

/// The chance that one thing has happened, as time goes on.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
pub struct Curve {
    /// `mutated`, `lost` or a fate.
    pub event: String,
    /// Its chance by each of the character's `times`.
    pub points: Vec<Estimate>,
    /// When the chance reaches 10%, if it does.
    pub tenth: Option<TimeEstimate>,
    /// When it reaches 50%.
    pub median: Option<TimeEstimate>,
    /// When it reaches 90%.
    pub nine_tenths: Option<TimeEstimate>,
    /// How long the plan can run with the chance at most `risk`, including the final test of an exposure that is
    /// interrupted then. It is absent if the chance is higher from the start.
    pub longest: Option<TimeEstimate>,
}

/// A time on a timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
pub struct TimeEstimate {
    /// The time.
    pub at: i64,
    /// Its 95% interval, if it was simulated. That has no end if it may lie beyond the plan's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<(i64, Option<i64>)>,
}

#[derive(Clone, Copy)]
enum CurveEvent<'a> {
    Mutated,
    Lost,
    Fate(&'a str),
}

type Sample = (MethodUsed, TimelineSample);

impl<'a> CurveEvent<'a> {
    fn name(self) -> &'a str {
        match self {
            Self::Mutated => "mutated",
            Self::Lost => "lost",
            Self::Fate(fate) => fate,
        }
    }

    fn estimate(self, (basis, point): &Sample) -> Estimate {
        let chance = match self {
            Self::Mutated => point.mutated,
            Self::Lost => point.get_lost_probability(),
            Self::Fate(fate) => point.fates[fate],
        };
        Estimate::from_probability(*basis, chance)
    }
}

impl Lab<'_> {
    /// Each character's probabilities over `plan`. Crossing times are resolved to the second, not to the chart's grid.
    pub fn timeline(&self, rules: &Rules, plan: &Plan, risk: f64) -> Result<Timeline, Error> {
        if !(0.0..=1.0).contains(&risk) {
            return Err(error!(InvalidInput, "a risk is from 0 to 100%, as in 10%"));
        }
        let (pace, length) = match plan.get_max_duration() {
            0 => (TimeAxisUnit::Steps, steps::count_explicit_steps(plan) as i64),
            duration => (TimeAxisUnit::Seconds, duration),
        };
        let character_indexes = self.select_characters(&plan.party)?;
        self.begin_series(
            character_indexes.len()
                * if pace == TimeAxisUnit::Steps { length.min(MAX_INTERVALS) as usize + 1 } else { 3 },
        );
        let timelines = character_indexes.into_iter().map(|character_index| {
            let ((plan, indexes), question) =
                (steps::restrict_plan(plan, vec![character_index]), self.question.clone());
            let (index, closing_steps) = (indexes[0], plan.list_closing_steps(rules));
            TimelineBuilder {
                lab: self,
                rules,
                plan,
                index,
                closing_steps,
                question,
                time_unit: pace,
                samples: BTreeMap::new(),
                truncated_samples: BTreeMap::new(),
            }
            .build(length, risk)
        });
        Ok(Timeline { pace, length, risk, characters: timelines.try_collect()? })
    }
}

/// The samples computed so far for one character's timeline.
struct TimelineBuilder<'a> {
    lab: &'a Lab<'a>,
    rules: &'a Rules,
    plan: Plan,
    /// The character's index in the plan's party.
    index: usize,
    closing_steps: Vec<ResolvedStep>,
    question: Question,
    time_unit: TimeAxisUnit,
    samples: BTreeMap<i64, Sample>,
    /// The final state when the plan is truncated, by truncation time.
    truncated_samples: BTreeMap<i64, Sample>,
}

impl TimelineBuilder<'_> {
    fn build(mut self, length: i64, risk: f64) -> Result<CharacterTimeline, Error> {
        let times = self.subdivide_range(0, length, MAX_INTERVALS);
        self.compute_samples(&times)?;
        let game = &self.plan.party.characters[self.index].get_ruleset(self.rules).game;
        let fates = game.fates[1..].iter().map(|fate| CurveEvent::Fate(fate.key()));
        let fates = fates.filter(|fate| fate.estimate(&self.samples[&length]).value > 0.0);
        let events = [CurveEvent::Mutated, CurveEvent::Lost].into_iter().chain(fates).collect_vec();

        // A quantile is reached when the probability equals it, but `risk` is exceeded only when it is greater.
        let (quantiles, risk) = (QUANTILES.map(|quantile| quantile - TOLERANCE), risk * (1.0 + TOLERANCE));
        for _ in 1..MAX_REFINEMENT_ROUNDS {
            let levels = events.iter().cartesian_product(quantiles.into_iter().chain([risk]));
            let gaps = levels
                .filter_map(|(event, threshold)| self.find_crossing(|sample| event.estimate(sample).value > threshold));
            let gaps = gaps.filter(|(before, time)| time - before > 1).unique().collect_vec();
            if gaps.is_empty() {
                break;
            }
            // When the unit is steps, each sample time needs a separate odds query.
            let interval_count = if self.time_unit == TimeAxisUnit::Steps {
                5
            } else {
                (MAX_SAMPLE_TIMES / MAX_REFINEMENT_ROUNDS / 3 / gaps.len()) as i64
            };
            self.compute_samples(
                &gaps
                    .iter()
                    .flat_map(|(from, to)| self.subdivide_range(*from, *to, interval_count.min(MAX_INTERVALS)))
                    .collect_vec(),
            )?;
        }

        let curves = events.into_iter().map(|event| {
            let [tenth, median, nine_tenths] = quantiles.map(|quantile| self.find_crossing_time(event, quantile));
            let points = times.iter().map(|time| event.estimate(&self.samples[time])).collect();
            let longest = self.find_longest_safe_time(event, risk, length)?;
            Ok::<_, Error>(Curve { event: event.name().into(), points, tenth, median, nine_tenths, longest })
        });
        let curves = curves.try_collect()?;
        Ok(CharacterTimeline { name: self.plan.party.characters[self.index].name.clone(), curves, times })
    }

    /// `from`, `to`, and round times between them that make about `interval_count` intervals.
    fn subdivide_range(&self, from: i64, to: i64, interval_count: i64) -> Vec<i64> {
        let step = compute_round_step(to - from, interval_count, self.time_unit == TimeAxisUnit::Seconds);
        [from].into_iter().chain(((from / step + 1) * step..to).step_by(step as usize)).chain([to]).dedup().collect()
    }

    fn compute_samples(&mut self, times: &[i64]) -> Result<(), Error> {
        if self.time_unit == TimeAxisUnit::Steps {
            for time in times.iter().filter(|time| !self.samples.contains_key(time)).collect_vec() {
                let plan = steps::take_steps(&self.plan, *time as usize);
                self.samples.insert(*time, self.query_samples(&plan, vec![0])?.remove(0));
            }
            return Ok(());
        }
        // Tests occur at round times, so also sampling the second before each often avoids another query. Times
        // that were already sampled are queried again, so that all samples come from the same trials.
        let new_times = times.iter().flat_map(|time| [(time - 1).max(0), *time]);
        let sample_times: BTreeSet<i64> = new_times.chain(self.samples.keys().copied()).collect();
        let samples = self.query_samples(&self.plan, sample_times.into_iter().collect())?;
        if matches!(samples[0].0, MethodUsed::Simulate { .. }) {
            self.question.method = Method::Simulate;
        }
        self.samples = samples.into_iter().map(|sample| (sample.1.at, sample)).collect();
        Ok(())
    }

    fn query_samples(&self, plan: &Plan, sample_times: Vec<i64>) -> Result<Vec<Sample>, Error> {
        let question = Question { measures: vec!["fate".into()], sample_times, ..self.question.clone() };
        let odds = self.lab.compute_odds(self.rules, plan, &question)?.characters.remove(self.index);
        Ok(odds.timeline.into_iter().map(|point| (odds.basis, point)).collect())
    }

    /// The sampled time before the first at which `predicate` is true (or −1), and that first time.
    fn find_crossing(&self, predicate: impl Fn(&Sample) -> bool) -> Option<(i64, i64)> {
        let (time, _) = self.samples.iter().find(|(_, sample)| predicate(sample))?;
        Some((self.samples.range(..time).next_back().map_or(-1, |(before, _)| *before), *time))
    }

    /// The first time at which the probability of `event` exceeds `threshold`.
    fn find_crossing_time(&self, event: CurveEvent, threshold: f64) -> Option<TimeEstimate> {
        let find_crossing_by = |get_value: fn(&Estimate) -> f64| {
            self.find_crossing(|sample| get_value(&event.estimate(sample)) > threshold)
        };
        let (_, time) = find_crossing_by(|estimate| estimate.value)?;
        let (before, _) = find_crossing_by(Estimate::high)?;
        let interval = event
            .estimate(&self.samples[&time])
            .interval
            .map(|_| (before + 1, find_crossing_by(Estimate::low).map(|gap| gap.1)));
        Some(TimeEstimate { at: time, interval })
    }

    fn find_longest_safe_time(
        &mut self,
        event: CurveEvent,
        risk: f64,
        length: i64,
    ) -> Result<Option<TimeEstimate>, Error> {
        let mut find_safe_time = |get_value: fn(&Estimate) -> f64, is_upper_bound: bool| {
            let exceeds_risk = |sample: &Sample| get_value(&event.estimate(sample)) > risk;
            match self.find_crossing(exceeds_risk) {
                Some((before, time)) => {
                    self.find_last_safe_time(if is_upper_bound { time - 1 } else { before }, exceeds_risk).map(Some)
                }
                None => self.find_last_safe_time(length, exceeds_risk).map(|safe| (safe < length).then_some(safe)),
            }
        };
        let time = find_safe_time(|estimate| estimate.value, false)?.unwrap_or(length);
        let (low, high) =
            (find_safe_time(Estimate::high, false)?.unwrap_or(length), find_safe_time(Estimate::low, true)?);
        let interval = event
            .estimate(&self.samples[&length])
            .interval
            .map(|_| (low.clamp(0, time.max(0)), high.map(|high| high.max(time))));
        Ok((time >= 0).then_some(TimeEstimate { at: time, interval }))
    }

    /// The last time, up to `latest`, at which the plan can be truncated without exceeding the risk.
    fn find_last_safe_time(&mut self, latest: i64, exceeds_risk: impl Fn(&Sample) -> bool) -> Result<i64, Error> {
        let mut is_safe = |time: i64| {
            if self.time_unit == TimeAxisUnit::Steps {
                return Ok::<_, Error>(true);
            }
            if !self.truncated_samples.contains_key(&time) {
                let plan = steps::truncate_plan(&self.plan, time, &self.closing_steps);
                self.truncated_samples
                    .insert(time, self.query_samples(&plan, vec![plan.get_max_duration()])?.remove(0));
            }
            Ok(!exceeds_risk(&self.truncated_samples[&time]))
        };
        // Search backwards exponentially for a safe time, and then bisect.
        let (mut safe, mut first_unsafe) = (latest, latest + 1);
        while safe > 0 && !is_safe(safe)? {
            (safe, first_unsafe) = ((safe - 8 * (first_unsafe - safe)).max(0), safe);
        }
        while first_unsafe - safe > 1 {
            let middle = safe.midpoint(first_unsafe);
            if is_safe(middle)? { safe = middle } else { first_unsafe = middle }
        }
        Ok(safe)
    }
}

impl TimeAxisUnit {
    /// Formats `time` in this unit.
    pub fn format_time(self, time: i64) -> String {
        match self {
            _ if time == 0 => "the start".into(),
            Self::Seconds => format_duration(time),
            Self::Steps => format_count(time as usize, "step"),
        }
    }
}

impl CharacterTimeline {
    /// The curves that differ: a lone fate is the same as `lost`.
    pub fn list_distinct_curves(&self) -> impl Iterator<Item = &Curve> {
        self.curves.iter().filter(|curve| self.curves.len() != 3 || curve.event != CurveEvent::Lost.name())
    }
}

impl Report for Timeline {
    /// For one character it draws each fate. For several it draws `lost`, and `mutated` dashed.
    fn to_chart(&self) -> Chart {
        let build_series = |timeline: &CharacterTimeline, curve: &Curve, name: &str, hue| {
            Series::new(name, hue, timeline.times.iter().copied().zip(curve.points.iter().copied()))
        };
        let (subject, series) = match &self.characters[..] {
            [only_timeline] => {
                let series = only_timeline
                    .list_distinct_curves()
                    .enumerate()
                    .map(|(hue, curve)| build_series(only_timeline, curve, &curve.event, hue));
                (only_timeline.name.as_str(), series.collect())
            }
            timelines => {
                let series = timelines.iter().enumerate().flat_map(|(hue, timeline)| {
                    timeline.curves.iter().zip([1, 0]).map(move |(curve, dash)| Series {
                        dash,
                        ..build_series(timeline, curve, &format!("{} {}", timeline.name, curve.event), hue)
                    })
                });
                ("Each character", series.collect())
            }
        };
        let x = if self.pace == TimeAxisUnit::Steps { ("steps", Scale::Number) } else { ("time", Scale::Time) };
        let title = format!("{subject}: chances over {}", self.pace.format_time(self.length));
        Chart { stepped: true, ..Chart::new(title, x, Unit::Chance, series) }
    }

    fn to_rows(&self) -> Vec<Vec<String>> {
        let mut rows = vec![Estimate::format_header([
            "name",
            "event",
            if self.pace == TimeAxisUnit::Steps { "steps" } else { "seconds" },
        ])];
        for timeline in &self.characters {
            for curve in &timeline.curves {
                let points = timeline.times.iter().zip(&curve.points);
                rows.extend(points.map(|(time, estimate)| {
                    estimate.format_row([timeline.name.clone(), curve.event.clone(), time.to_string()])
                }));
            }
        }
        rows
    }
}
