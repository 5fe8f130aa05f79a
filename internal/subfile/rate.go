package subfile

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

const (
	kilo, mega, giga = 1_000, 1_000_000, 1_000_000_000
	// highestRate is far above any line. A higher one has the wrong unit.
	highestRate = 1000 * giga
)

// formatRate writes a whole number, since a reader could take the point of 1.500M for a thousands mark.
func formatRate(rate uint64) string {
	switch {
	case rate == 0:
		return ""
	case rate%giga == 0:
		return strconv.FormatUint(rate/giga, 10) + "G"
	case rate%mega == 0:
		return strconv.FormatUint(rate/mega, 10) + "M"
	case rate%kilo == 0:
		return strconv.FormatUint(rate/kilo, 10) + "k"
	}
	return strconv.FormatUint(rate, 10) + " bit/s"
}

// parseUnit returns how many bits a second a unit such as M, kbit/s or Gbps stands for.
func parseUnit(unit string) (uint64, error) {
	factor, rest := uint64(1), unit
	if at := strings.IndexAny(unit, "kKmMgG"); at == 0 {
		factor, rest = [...]uint64{kilo, mega, giga}[strings.Index("kmg", strings.ToLower(unit[:1]))], unit[1:]
	}
	if rest == "B" || rest == "B/s" || rest == "B/S" || rest == "Bps" {
		return 0, fmt.Errorf("%s means bytes; write bits a second, like 50M or 50 Mbit/s", unit)
	}
	switch strings.ToLower(rest) {
	case "", "b", "b/s", "bps", "bit", "bits", "bit/s", "bits/s":
		return factor, nil
	}
	return 0, fmt.Errorf("%.60q is no unit; write k, M or G, or kbit/s, Mbit/s or Gbit/s", unit)
}

// parseRate reads a number and its unit. Without one, the header's counts, if that is not zero.
func parseRate(cell string, factor uint64) (uint64, error) {
	unit := strings.TrimLeftFunc(cell, func(r rune) bool { return strings.ContainsRune(numberCharacters, r) || unicode.IsSpace(r) })
	digits := strings.TrimSpace(strings.TrimSuffix(cell, unit))
	number, err := parseNumber(digits)
	switch {
	case err != nil:
		return 0, fmt.Errorf("%.60q is no rate; write one like 50M or 1.5 Mbit/s, with no thousands marks, or nothing for no limit", cell)
	case number == 0:
		return 0, fmt.Errorf("%.60q may mean no limit or no service; leave the cell empty, or set the state to suspended", cell)
	case mayHaveThousandsMark(digits):
		return 0, fmt.Errorf("%q may have a decimal mark or a thousands mark; write a whole number, in a smaller unit if need be", cell)
	case unit != "":
		factor, err = parseUnit(unit)
	case factor == 0:
		err = fmt.Errorf("%.60q has no unit; write one in the cell, like 50M, or in the header, like limit_in (kbit/s)", cell)
	}
	if err != nil {
		return 0, err
	}
	rate := math.Round(number * float64(factor))
	if rate < 1 || rate > highestRate {
		return 0, fmt.Errorf("%.60q is not from 1 bit/s to %s; check its unit", cell, formatRate(highestRate))
	}
	return uint64(rate), nil
}

// numberCharacters are those of a number as a spreadsheet writes it, such as 1,5 or 2.00E+03.
const numberCharacters = "0123456789.,eE+-"

// parseNumber takes either decimal mark, and spaces between groups of three digits.
func parseNumber(text string) (float64, error) {
	groups := strings.Fields(strings.Replace(text, ",", ".", 1))
	for i, digits := range groups {
		whole, _, _ := strings.Cut(digits, ".")
		if strings.Trim(digits, numberCharacters) != "" || i > 0 && len(whole) != group {
			return 0, strconv.ErrSyntax
		}
	}
	return strconv.ParseFloat(strings.Join(groups, ""), 64)
}

// group is how many digits follow a thousands mark.
const group = 3

// mayHaveThousandsMark reports whether a number is like 1,500, which is a thousand times more in some countries than in others.
func mayHaveThousandsMark(digits string) bool {
	mark := strings.IndexAny(digits, ".,")
	return mark > 0 && mark <= group && digits[0] != '0' && len(digits)-mark-1 == group && !strings.ContainsAny(digits, "eE")
}
