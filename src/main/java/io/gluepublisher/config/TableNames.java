package io.gluepublisher.config;

import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The settings that name tables in Glue. */
public record TableNames(
    NamePattern schema, NamePattern table, @Nullable NamePattern latestSchema) {
  static TableNames of(SettingValues given) {
    NamePattern latest =
        given
            .text(Setting.LATEST_SCHEMA_PATTERN)
            .map(text -> new NamePattern(Setting.LATEST_SCHEMA_PATTERN.toString(), text))
            .orElse(null);
    if (latest != null && latest.isDated()) {
      throw SettingValues.invalid(
          Setting.LATEST_SCHEMA_PATTERN,
          latest.text(),
          "a name that stays the same, with no {date}, {timestamp} or {uuid}");
    }
    return new TableNames(
        pattern(given, Setting.PUBLISH_SCHEMA_PATTERN, "{schema}"),
        pattern(given, Setting.PUBLISH_TABLE_PATTERN, "{table}"),
        latest);
  }

  private static NamePattern pattern(SettingValues given, Setting setting, String otherwise) {
    return new NamePattern(setting.toString(), given.text(setting).orElse(otherwise));
  }

  public TableName resolve(Map<NameToken, String> tokens) {
    return new TableName(schema.resolve(tokens), table.resolve(tokens));
  }

  /** The table's second name, if it has one. */
  public Optional<TableName> resolveLatest(Map<NameToken, String> tokens) {
    return Optional.ofNullable(latestSchema)
        .map(latest -> new TableName(latest.resolve(tokens), table.resolve(tokens)))
        .filter(name -> !name.equals(resolve(tokens)));
  }

  /** Both names, as far as the tokens have values. */
  public List<TableName> resolveAll(Map<NameToken, String> tokens) {
    return UnexpectedErrors.catching(
        () -> Stream.concat(Stream.of(resolve(tokens)), resolveLatest(tokens).stream()).toList(),
        fault -> List.of());
  }

  public boolean uses(NameToken token) {
    return schema.uses(token) || table.uses(token);
  }

  /** Whether each export gets a table of its own. */
  public boolean areDated() {
    return schema.isDated() || table.isDated();
  }
}
