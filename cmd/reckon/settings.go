package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

//go:generate go run . settings ../../docs/settings.md

const settingsIntroduction = `<!-- Generated from the commands' flags by make generate. Do not edit. -->

# Settings

Each flag is also a variable, and the flag wins. Give secrets as variables, since other users of a machine can read a
command line. A list is separated by commas, and a duration looks like ` + "`90s` or `24h`" + `.
[Deployment](deployment.md) says how the settings fit together.
`

type settingsCommand struct {
	File string `arg:""`
}

func (c *settingsCommand) Run(parsed *kong.Context) error {
	var page strings.Builder
	page.WriteString(settingsIntroduction + "\n## Every command\n")
	writeFlags(&page, parsed.Model.Flags)

	leaves := parsed.Model.Leaves(true)
	serve := leaves[slices.IndexFunc(leaves, func(command *kong.Node) bool { return command.Name == "serve" })]
	inServe := func(flag *kong.Flag) bool {
		return slices.ContainsFunc(serve.Flags, func(other *kong.Flag) bool { return other.Name == flag.Name })
	}
	for _, command := range leaves {
		fmt.Fprintf(&page, "\n## %s\n\n%s\n", command.FullPath(), command.Help)
		for _, argument := range command.Positional {
			fmt.Fprintf(&page, "\n`%s`: %s\n", argument.Summary(), argument.Help)
		}
		flags := command.Flags
		if ownFlags := slices.DeleteFunc(slices.Clone(flags), inServe); command != serve && len(flags)-len(ownFlags) == len(serve.Flags) {
			page.WriteString("\nIt takes the flags of [serve](#reckon-serve) too.\n")
			flags = ownFlags
		}
		writeFlags(&page, flags)
	}
	return os.WriteFile(c.File, []byte(page.String()), 0o644)
}

func writeFlags(page *strings.Builder, flags []*kong.Flag) {
	if len(flags) > 0 {
		page.WriteString("\n| Flag | Variable | Default | Meaning |\n|---|---|---|---|\n")
	}
	for _, flag := range flags {
		name, defaultValue := "--"+flag.Name, formatInlineCode(flag.Default)
		if flag.Tag.Negatable != "" {
			name = "--[no-]" + flag.Name
		}
		if flag.Required {
			defaultValue = "required"
		}
		variable := strings.TrimPrefix(strings.Join(flag.Envs, ", "), "-")
		fmt.Fprintf(page, "| %s | %s | %s | %s |\n", formatInlineCode(name), formatInlineCode(variable), defaultValue, strings.ReplaceAll(flag.Help, "|", `\|`))
	}
}

func formatInlineCode(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}
