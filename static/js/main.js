// Every page works without these; they make it quicker and keep what was typed. docs/pages.md says how they fit.
import "./controls.js";
import "./keys.js";
import "./redraws.js";
import "./results.js";
