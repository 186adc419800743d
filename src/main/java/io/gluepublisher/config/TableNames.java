package io.gluepublisher.config;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.table.LegalNames;
import io.gluepublisher.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The settings that name tables in Glue. */
public record TableNames(
    NamePattern schema, NamePattern table, @Nullable NamePattern latestSchema) {
  @JsonCreator
  static TableNames of(
      @JsonProperty("publish_schema_pattern") @Nullable String schema,
      @JsonProperty("publish_database_name") @Nullable String database,
      @JsonProperty("publish_table_pattern") @Nullable String table,
      @JsonProperty("latest_schema_pattern") @Nullable String latestSchema) {
    NamePattern latest =
        latestSchema == null ? null : new NamePattern("latest_schema_pattern", latestSchema);
    if (latest != null && latest.isDated()) {
      throw ErrorCode.SETTING_INVALID.reject(
          "latest_schema_pattern is '%s'. It must be a name that stays the same, with no {date}, {timestamp} or {uuid}.",
          latestSchema);
    }
    return new TableNames(
        database != null
            ? new NamePattern("publish_database_name", LegalNames.sanitize(database))
            : new NamePattern("publish_schema_pattern", requireNonNullElse(schema, "{schema}")),
        new NamePattern("publish_table_pattern", requireNonNullElse(table, "{table}")),
        latest);
  }

  /** The table's latest name, if it has one, and then its own. */
  public List<TableName> resolve(Map<NameToken, String> tokens) {
    return Stream.concat(Stream.ofNullable(latestSchema), Stream.of(schema))
        .map(database -> new TableName(database.resolve(tokens), table.resolve(tokens)))
        .distinct()
        .toList();
  }

  public boolean uses(NameToken token) {
    return schema.uses(token) || table.uses(token);
  }

  /** Whether each export gets a table of its own. */
  public boolean areDated() {
    return schema.isDated() || table.isDated();
  }

  /** Whether a pattern gives this database's name with no token. */
  public boolean spells(String database) {
    return Stream.concat(Stream.ofNullable(latestSchema), Stream.of(schema))
        .anyMatch(
            pattern ->
                Stream.of(NameToken.values()).noneMatch(pattern::uses)
                    && pattern.resolve(Map.of()).equals(database));
  }
}
