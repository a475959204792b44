#!/bin/sh
# Draws the charts in this folder, and prints the figures that how-deadly.md and gentler.md quote.
# MALISON names a built program; without it, cargo builds one.
set -eu
cd "$(dirname "$0")/../.."

# draw CHART TITLE QUESTION SCENARIO [ARGUMENTS]
draw() {
    chart=$1 title=$2 question=$3 scenario=$4
    shift 4
    printf '\n== %s\n' "$title"
    ${MALISON:-cargo run --release --quiet --bin malison --} lab "$question" "docs/scenarios/$scenario.toml" "$@" \
        --trials 10000 --svg "docs/charts/$chart.svg" --title "$title"
}

draw warpstone "An hour beside warpstone" timeline warpstone
draw warpstone-species "Ten minutes handling pure warpstone" compare warpstone \
    --with "kind=handling-pure, for=10 turns" --each species=beastman,human,dwarf,halfling,skaven
draw item "One magic item, worn day and night" timeline one-item --with "by=10 days" --method simulate
draw taint "A hard spell every day" timeline taint
draw taint-load "Dead after a month of daily spells, by the Taint of each" sweep taint taint=1..8 --measure lost
draw maledictum "Monthly adventures in Imperium Maledictum" timeline maledictum
draw warping "Labour beside the undead" timeline warping

for scenario in one-item six-items; do
    draw "gentler-$scenario" "A year with $(echo $scenario | tr - ' '), as printed and gentler" compare $scenario \
        "daily=10 hours" abilities=3 pack=gentler "pack=gentler, daily=10 hours" "pack=gentler, abilities=3" \
        --measure "mutated,lost,insanity>=6" --method simulate
done
draw gentler-warpstone "An hour beside warpstone, or half an hour, as printed and gentler" compare warpstone \
    pack=gentler "for=30 turns" "pack=gentler, for=30 turns"
