package io.gluepublisher.cli;

import static java.util.Objects.requireNonNullElse;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.config.Setting;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;

/** The picocli model of the commands. The flags are derived from the settings. */
final class CliSpec {
  private static final String NAME = "glue-publisher";

  private CliSpec() {}

  static CommandLine build() {
    CommandSpec top =
        described(NAME, "Publishes Parquet exports on S3 as tables in the AWS Glue Data Catalog.");
    top.usageMessage()
        .synopsisSubcommandLabel("COMMAND [URI | TABLES] [flags]")
        .footer(
            "",
            "Examples:",
            "  " + NAME + " plan s3://lake/nightly/_manifest.json",
            "  " + NAME + " publish s3://lake/nightly/_manifest.json",
            "  " + NAME + " status",
            "  " + NAME + " publish --help",
            "",
            "Exit codes: 0 done, 1 rejected, 2 usage error, 3 found a problem, 75 try later.");
    Stream.of(Command.values())
        .forEach(command -> top.addSubcommand(command.toString(), specOf(command)));
    // A value that starts with @ is a value, not a file of arguments.
    return new CommandLine(top).setExpandAtFiles(false);
  }

  private static CommandSpec described(String name, String description) {
    String version = CliSpec.class.getPackage().getImplementationVersion();
    CommandSpec spec = CommandSpec.create().name(name).mixinStandardHelpOptions(true);
    spec.version(NAME + " " + requireNonNullElse(version, "(not packaged)"));
    spec.usageMessage()
        .description(description)
        .sortOptions(false)
        .autoWidth(true)
        .longOptionsMaxWidth(34);
    return spec;
  }

  private static CommandSpec specOf(Command command) {
    CommandSpec spec = described(command.toString(), command.summary());
    Command.Operand operand = command.operand();
    spec.addPositional(
        PositionalParamSpec.builder()
            .paramLabel(operand.label)
            .arity(operand.isRequired ? "1" : "0..1")
            .required(operand.isRequired)
            .type(String.class)
            .description(operand.description)
            .build());
    for (CommandOption option : command.options()) {
      spec.addOption(
          OptionSpec.builder(option.flag())
              .type(option.isSwitch() ? boolean.class : String.class)
              .paramLabel(option.label)
              .description(option.description)
              .build());
    }
    for (Setting setting : Stream.of(Setting.values()).filter(command::accepts).toList()) {
      String flag = "--" + setting;
      String[] names =
          setting == Setting.AUTH_FILE ? new String[] {"-a", flag} : new String[] {flag};
      spec.addOption(
          OptionSpec.builder(names)
              .type(setting.isSwitch() ? boolean.class : String.class)
              .paramLabel(setting.label())
              .description(command.describe(setting))
              .hidden(!command.heeds(setting))
              .build());
    }
    Setting example = command.heeds(Setting.N_JOBS) ? Setting.N_JOBS : Setting.AUTH_FILE;
    String value = example == Setting.N_JOBS ? "8" : "a.json";
    List<String> footer = new ArrayList<>();
    Collections.addAll(
        footer,
        "",
        "Each setting is also a variable: "
            + "%s=%s for --%s %s.".formatted(example.variable(), value, example, value),
        "",
        "Examples:");
    command.examples().forEach(typed -> footer.add("  " + NAME + " " + command + " " + typed));
    spec.usageMessage()
        .customSynopsis(
            NAME
                + " "
                + command
                + (operand.isRequired ? " " + operand.label : " [" + operand.label + "]")
                + " [flags]")
        .footer(footer.toArray(String[]::new));
    return spec;
  }

  static CommandArguments argumentsOf(ParseResult top) {
    ParseResult parsed = top.subcommand();
    if (parsed == null) {
      String commands = String.join(", ", top.commandSpec().subcommands().keySet());
      throw new ParameterException(
          top.commandSpec().commandLine(), "Name a command: " + commands + ".");
    }
    Command command = Command.valueOf(parsed.commandSpec().name().toUpperCase(Locale.ROOT));
    Map<Setting, String> flags = new EnumMap<>(Setting.class);
    for (Setting setting : Setting.values()) {
      if (parsed.hasMatchedOption("--" + setting)) {
        flags.put(setting, String.valueOf(parsed.matchedOption("--" + setting).<Object>getValue()));
      }
    }
    flags.putAll(command.fixedSettings());
    Map<CommandOption, String> options = new EnumMap<>(CommandOption.class);
    for (CommandOption option : command.options()) {
      if (parsed.hasMatchedOption(option.flag())) {
        options.put(option, String.valueOf(parsed.matchedOption(option.flag()).<Object>getValue()));
      }
    }
    String operand = parsed.matchedPositionalValue(0, null);
    if (command.operand().isUri()) {
      requireUri(parsed, operand);
    } else if (operand != null && operand.contains("://")) {
      throw new ParameterException(
          parsed.commandSpec().commandLine(),
          command
              + " takes Glue's database.table, not a URI."
              + (command == Command.ROLLBACK
                  ? " For all of an export's tables, give '*' --export URI."
                  : ""));
    }
    requireUri(parsed, options.get(CommandOption.EXPORT));
    return new CommandArguments(command, operand, flags, options);
  }

  private static void requireUri(ParseResult parsed, @Nullable String text) {
    if (text != null && S3Uri.parse(text).isEmpty()) {
      throw new ParameterException(
          parsed.commandSpec().commandLine(),
          "'" + text + "' is not a URI such as s3://bucket/path.");
    }
  }
}
