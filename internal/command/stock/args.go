// Package stock replaces arp(8) and ndp(8): it prints their listings itself, and
// runs the real programs for everything else.
package stock

import (
	"fmt"
	"strings"
)

// Program is the name of a stock tool.
type Program string

// These are the stock programs that ngarp can stand in for.
const (
	ARP Program = "arp"
	NDP Program = "ndp"
)

// Request is a command line of a stock tool.
type Request struct {
	Program Program
	// Foreign, if set, names what only the stock program can do.
	Foreign string
	// Misuse, if set, is what the stock program would refuse.
	Misuse string

	all, numeric, json, pretty, oneInterface bool
	interfaceName, host                      string
}

// Usage returns the forms that ngarp answers itself.
func (p Program) Usage() string {
	if p == ARP {
		return "usage: arp [-n] [-i interface] hostname\n       arp [-n] [-i interface] -a\n"
	}
	return "usage: ndp [-n] hostname\n       ndp [-n] -a\n"
}

// Parse reads arguments as libxo and then getopt(3) would.
func Parse(program Program, args []string) Request {
	r := Request{Program: program}
	operands := r.getopt(r.takeLibxo(args))
	switch {
	case r.Foreign != "" || r.Misuse != "":
	case r.all && len(operands) > 0:
		r.Misuse = "-a takes no host"
	case !r.all && len(operands) != 1:
		r.Misuse = "give -a or one host"
	case !r.all:
		r.host = operands[0]
	}
	return r
}

// takeLibxo removes libxo's options, which may stand anywhere.
func (r *Request) takeLibxo(args []string) (rest []string) {
	for i := 0; i < len(args); i++ {
		value, isLibxo := strings.CutPrefix(args[i], "--libxo")
		switch {
		case !isLibxo:
			rest = append(rest, args[i])
		case value == "" && i+1 == len(args):
			r.Misuse = "missing libxo option"
		case value == "":
			i++
			r.setStyle(args[i])
		default:
			r.setStyle(strings.TrimPrefix(value, "="))
		}
	}
	return rest
}

func (r *Request) setStyle(options string) {
	words := strings.Split(options, ",")
	if letters, short := strings.CutPrefix(options, ":"); short {
		words = strings.Split(letters, "")
		for i := range words {
			words[i] = ":" + words[i]
		}
	}
	for _, word := range words {
		switch word {
		case "json", ":J":
			r.json = true
		case "text", ":T":
			r.json = false
		case "pretty", ":P":
			r.pretty = true
		default:
			r.Foreign = "--libxo " + options
		}
	}
}

func (r *Request) getopt(args []string) (operands []string) {
	foreign := "dfsS"
	if r.Program == NDP {
		foreign = "cdfIiprstAHPR"
	}
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		letters := args[0][1:]
		args = args[1:]
		if letters == "-" {
			break
		}
		for letters != "" {
			letter := letters[0]
			letters = letters[1:]
			switch {
			case strings.IndexByte(foreign, letter) >= 0:
				r.Foreign = "-" + string(letter)
				return nil
			case letter == 'a' && r.all && r.Program == NDP:
				r.Misuse = "-a is given twice"
			case letter == 'a':
				r.all = true
			case letter == 'n':
				r.numeric = true
			case letter != 'i':
				r.Misuse = fmt.Sprintf("illegal option -- %c", letter)
				return nil
			case letters != "":
				r.oneInterface, r.interfaceName, letters = true, letters, ""
			case len(args) > 0:
				r.oneInterface, r.interfaceName, args = true, args[0], args[1:]
			default:
				r.Misuse = "option requires an argument -- i"
			}
		}
	}
	return args
}
