package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ngarp/ngarp/internal/command/iface"
)

// arrange puts a command line into the one order that urfave/cli reads: the
// command, its options under their long names, and then its arguments. It
// returns the command even with an error, if it got that far.
//
// urfave/cli stops reading options at the first argument, and users put them
// anywhere. This only reorders: which options exist, and which take a value, is
// read from their definitions, and urfave/cli still parses the values.
func arrange(app *cli.App, args []string) (*cli.Command, []string, error) {
	if len(args) > 0 && args[0] == "help" {
		return nil, args, nil
	}
	command := &cli.Command{Flags: app.Flags, Subcommands: app.Commands}
	var path []string
	for len(command.Subcommands) > 0 {
		at := firstArgument(allFlags(command), args)
		if at < 0 {
			break
		}
		if command.Command(args[at]) == nil {
			return nil, append(path, "--", args[at]), nil // The parent command words the complaint.
		}
		command, path = command.Command(args[at]), append(path, args[at])
		args = slices.Delete(slices.Clone(args), at, at+1)
	}

	var options, arguments []string
	for ; len(args) > 0; args = args[1:] {
		word := args[0]
		if word == "--" && !awaitsValue(command, arguments) {
			arguments = append(arguments, args[1:]...)
			break
		}
		flag, value, hasValue := findFlag(command.Flags, word)
		switch {
		case awaitsValue(command, arguments):
			arguments = append(arguments, word)
		case word == "-h" || word == "--help" || word == "-help":
			return command, append(path, "--help"), nil
		case !isOption(word), takesIfconfigWords(command) && !strings.HasPrefix(word, "--"):
			arguments = append(arguments, word)
		case flag == nil:
			return command, nil, fmt.Errorf("%s is no option here; see %s --help", word, strings.Join(append([]string{app.Name}, path...), " "))
		case hasValue:
			options = append(options, "--"+flag.Names()[0]+"="+value)
		case !takesValue(flag):
			options = append(options, "--"+flag.Names()[0])
		case len(args) == 1:
			return command, nil, fmt.Errorf("%s needs a value", word)
		default:
			args = args[1:]
			options = append(options, "--"+flag.Names()[0]+"="+args[0])
		}
	}
	return command, slices.Concat(path, options, []string{"--"}, arguments), refuseConflicts(command.Flags, options)
}

// refuseConflicts fails if an option that holds one value is given two, since one
// of them would be dropped. Each option is spelled --name or --name=value.
func refuseConflicts(flags []cli.Flag, options []string) error {
	values := map[cli.Flag]string{}
	for _, option := range options {
		flag, value, hasValue := findFlag(flags, option)
		if list, ok := flag.(cli.DocGenerationSliceFlag); ok && list.IsSliceFlag() {
			continue
		}
		if !hasValue {
			value = "true"
		}
		if first, repeated := values[flag]; repeated && first != value {
			return fmt.Errorf("--%s takes one value, and was given both %q and %q", flag.Names()[0], first, value)
		}
		values[flag] = value
	}
	if slices.Contains(options, "--probe") && slices.Contains(options, "--no-probe") {
		return errors.New("--probe and --no-probe contradict each other")
	}
	return nil
}

func isOption(word string) bool { return len(word) > 1 && word[0] == '-' }

// takesIfconfigWords reports whether words such as -alias are arguments.
func takesIfconfigWords(command *cli.Command) bool {
	return command.Name == "set" || command.Name == "create"
}

// awaitsValue reports whether the next word is the value of one of ifconfig's
// words, such as a description. It is then the user's text, whatever it looks like.
func awaitsValue(command *cli.Command, arguments []string) bool {
	return takesIfconfigWords(command) && len(arguments) > 1 && iface.AwaitsText(arguments[1:])
}

func takesValue(flag cli.Flag) bool {
	documented, ok := flag.(cli.DocGenerationFlag)
	return ok && documented.TakesValue()
}

func allFlags(command *cli.Command) []cli.Flag {
	flags := slices.Clone(command.Flags)
	for _, sub := range command.Subcommands {
		flags = append(flags, allFlags(sub)...)
	}
	return flags
}

// findFlag reads --name, --name=value, -n and -nvalue.
func findFlag(flags []cli.Flag, word string) (flag cli.Flag, value string, hasValue bool) {
	if !isOption(word) {
		return nil, "", false
	}
	named := func(name string) cli.Flag {
		if i := slices.IndexFunc(flags, func(f cli.Flag) bool { return slices.Contains(f.Names(), name) }); i >= 0 {
			return flags[i]
		}
		return nil
	}
	name, value, hasValue := strings.Cut(strings.TrimPrefix(word[1:], "-"), "=")
	flag = named(name)
	if flag == nil && takesValue(named(word[1:2])) {
		return named(word[1:2]), word[2:], true
	}
	return flag, value, hasValue
}

// firstArgument returns where the first word is that is no option or value, or -1.
func firstArgument(flags []cli.Flag, args []string) int {
	for i := 0; i < len(args); i++ {
		if !isOption(args[i]) {
			return i
		}
		if flag, _, hasValue := findFlag(flags, args[i]); takesValue(flag) && !hasValue {
			i++
		}
	}
	return -1
}
