package main

import "fmt"

// completionScripts make the shell run reckon, which prints completions when COMP_LINE is set.
var completionScripts = map[string]string{
	"bash": "complete -o default -C reckon reckon",
	"zsh":  "autoload -U +X bashcompinit && bashcompinit\ncomplete -o default -C reckon reckon",
	"fish": "complete -c reckon -a '(env COMP_LINE=(commandline -cp) reckon)'",
}

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of ${enum}."`
}

func (c *completionCommand) Run() error {
	_, err := fmt.Println(completionScripts[c.Shell])
	return err
}
