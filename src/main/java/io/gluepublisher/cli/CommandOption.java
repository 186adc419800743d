package io.gluepublisher.cli;

import java.util.Locale;

/** The flags that are not settings, and so have no variable. */
enum CommandOption {
  JSON("", "Print the result as JSON."),

  YES("", "Remove what is listed."),
  EXPORT("URI", "The manifest or folder to take back. Required if several tables match."),
  MODE("MODE", "overwrite, overwrite_partitions or append, for every table."),
  EXPORTED_AT(
      "TIME", "The export's time, such as 2025-12-10T14:30:22Z. Default: when it is stored."),
  DATABASE("NAME", "The source database, which is the value of {database}.");

  final String label;
  final String description;

  CommandOption(String label, String description) {
    this.label = label;
    this.description = description;
  }

  boolean isSwitch() {
    return label.isEmpty();
  }

  String flag() {
    return "--" + name().toLowerCase(Locale.ROOT);
  }
}
