// Package fuzz holds the fuzz targets and the properties of every decoder, and
// the tests of the project's import rules. Nothing links it.
package fuzz
