"use strict";

// Text from scenarios, screens and payloads only ever goes into textContent.

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
const field = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @param {string} tag @param {string} className @param {string} text */
function make(tag, className = "", text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

/** @param {Record<string, string>} place */
const address = (place) => `#${new URLSearchParams(place)}`;

/** @param {Record<string, string>} place @param {string} className @param {string} text */
const link = (place, className, text) => Object.assign(make("a", className, text), { href: address(place) });

/** Marks one element of `within` as the current one, or none. @param {HTMLElement} within @param {?Element} [element] */
function mark(within, element) {
  within.querySelector("[aria-current]")?.removeAttribute("aria-current");
  element?.setAttribute("aria-current", "true");
  element?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** Whether each word of the filter is in the text, whatever the case and the hyphens. @param {string} text */
function isWanted(text) {
  const lower = text.toLowerCase();
  return field("filter").value.toLowerCase().split(/[\s-]+/).every((word) => lower.includes(word));
}

/** The address alone decides what is shown, so Back and pasted links work. @param {(asked: URLSearchParams) => void} show */
function follow(show) {
  const showAsked = () => show(new URLSearchParams(location.hash.slice(1)));
  addEventListener("hashchange", showAsked);
  showAsked();
}

/** With a modifier, or in a field, an arrow is the browser's. @param {(by: number) => void} step */
function onArrows(step) {
  addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const typing = event.target instanceof Element && event.target.matches("input[type=search], select");
    if (!by || typing || event.altKey || event.shiftKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    step(by);
  });
}
