package io.gluepublisher.cli;

import static java.util.stream.Collectors.joining;

import io.gluepublisher.config.Setting;
import java.util.Set;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Prints the completion script for the shell that is named, bash or zsh. Installing runs it. */
public final class Completion {
  private static final String ZSH =
      """
      #compdef glue-publisher

      if (( CURRENT == 2 )); then
        local -a commands=(
      %s  )
        _describe command commands
        return
      fi
      shift words
      (( CURRENT-- ))
      case $words[1] in
      %sesac
      """;

  private Completion() {}

  public static void main(String[] arguments) {
    CommandLine top = CommandRunner.commandLine();
    System.out.print(
        arguments[0].equals("zsh") ? zsh(top) : AutoComplete.bash(top.getCommandName(), top));
  }

  /** picocli's script is for bash, and zsh cannot load it from its fpath. */
  private static String zsh(CommandLine top) {
    StringBuilder commands = new StringBuilder();
    StringBuilder flags = new StringBuilder();
    for (CommandLine command : top.getSubcommands().values()) {
      CommandSpec spec = command.getCommandSpec();
      commands.append(
          "    " + quoted(spec.name() + ":" + spec.usageMessage().description()[0]) + "\n");
      String all =
          spec.options().stream()
              .filter(option -> !option.hidden())
              .map(Completion::flag)
              .collect(joining(" \\\n    "));
      flags.append("  " + spec.name() + ") _arguments '*: :' \\\n    " + all + " ;;\n");
    }
    return ZSH.formatted(commands, flags);
  }

  private static String flag(OptionSpec option) {
    String description = option.description()[0].replaceAll("[\\[\\]]", "\\\\$0");
    boolean takesFile =
        Set.of("--" + Setting.AUTH_FILE, "--" + Setting.CONFIG).contains(option.longestName());
    String value =
        option.arity().min() == 0
            ? ""
            : ":" + option.paramLabel() + ":" + (takesFile ? "_files" : "");
    return quoted(option.longestName() + "[" + description + "]" + value);
  }

  private static String quoted(String text) {
    return "'" + text.replace("'", "'\\''") + "'";
  }
}
