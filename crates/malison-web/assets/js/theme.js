// Runs before the first paint, so that the wrong theme never flashes.
try {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "dark";
} catch {
  // Storage is disabled, so the default dark theme applies.
}
