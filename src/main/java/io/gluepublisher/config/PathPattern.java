package io.gluepublisher.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.schema.Field;
import io.gluepublisher.schema.PartitionValues;
import io.gluepublisher.source.export.DeclaredKey;
import io.gluepublisher.source.export.SourceTable;
import io.gluepublisher.source.export.TableFolder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Names tables from their paths, as in {@code dms/{database}/{schema}/{table}/{year}/{month}}. */
public final class PathPattern implements TableLayout {
  public static final String UNMATCHED = "path_pattern does not match it";
  private static final Set<String> NAMES = Set.of("database", "schema", "table");
  private static final Pattern PART = Pattern.compile("\\{([^{}]*)}|[{}]|\\*+|[^{}*]+");
  private static final Pattern KEY = Pattern.compile("(?:([^{}=]+)=)?\\{([^{}]+)}");
  private static final Pattern FILE = Pattern.compile("(?is).*[}*][^/]*\\.(parquet|parq|pq)");
  private static final int MAX_LENGTH = 1024;

  /** In one part. Each multiplies the time that a name which does not match can take. */
  private static final int MAX_WILDCARDS = 4;

  private final String text;
  private final List<Pattern> folders = new ArrayList<>();
  private final Map<String, Integer> levelOfName = new HashMap<>();
  private final Map<String, Integer> levelOfKey = new LinkedHashMap<>();

  public PathPattern(String text) {
    this.text = text;
    if (text.contains("://") || text.length() > MAX_LENGTH) {
      throw invalid(
          "is matched from the start of the key, so it has no s3://bucket/ and at most 1,024"
              + " characters");
    }
    Stream.of(text.split("/", -1)).filter(folder -> !folder.isEmpty()).forEach(this::add);
    if (!levelOfName.containsKey("table")) {
      throw invalid("has no {table}");
    }
    if (levelOfKey.values().stream().anyMatch(level -> level < depth())) {
      throw invalid(
          "has a partition key before {database}, {schema} or {table}; use * for a folder that"
              + " names nothing");
    }
  }

  private void add(String folder) {
    Matcher key = KEY.matcher(folder);
    String regex;
    if (key.matches() && !NAMES.contains(key.group(2))) {
      String name = Field.normalize(requireNonNullElse(key.group(1), key.group(2)));
      if (levelOfKey.put(name, folders.size()) != null) {
        throw invalid("has " + folder + " twice");
      }
      regex = key.group(1) == null ? ".+" : Pattern.quote(key.group(1) + "=") + ".*";
    } else if (folder.equals("*")) {
      regex = ".+";
    } else if (folder.chars().filter(c -> c == '*' || c == '{').count() > MAX_WILDCARDS) {
      throw invalid("has more than four tokens and stars in " + folder);
    } else {
      regex =
          PART.matcher(folder)
              .results()
              .map(part -> regexOf(part, folder.contains("*")))
              .collect(joining());
    }
    folders.add(Pattern.compile(regex, Pattern.DOTALL));
  }

  /**
   * Beside a star, a token takes all that it can: {@code order_items} of {@code order_items_2025}.
   */
  private String regexOf(MatchResult part, boolean isGreedy) {
    String name = part.group(1);
    if (part.group().startsWith("*")) {
      return ".*?";
    }
    if (name == null && part.group().matches("[{}]")) {
      throw invalid("has '" + part.group() + "'; braces come in pairs");
    }
    if (name != null && (!NAMES.contains(name) || levelOfName.put(name, folders.size()) != null)) {
      throw invalid(
          "has {" + name + "} twice, or as a partition key that is only part of a folder's name");
    }
    return name == null
        ? Pattern.quote(part.group())
        : "(?<" + name + (isGreedy ? ">.+)" : ">.+?)");
  }

  /** The number of folders in a table's location. */
  private int depth() {
    return Collections.max(levelOfName.values()) + 1;
  }

  public boolean hasKeys() {
    return !levelOfKey.isEmpty();
  }

  /**
   * Whether the last part, as in {@code {table}.parquet}, can match a file. It matches a folder
   * too, as Spark's users give folders such names.
   */
  @Override
  public boolean namesFiles() {
    return FILE.matcher(text).matches();
  }

  /** The partition keys of the table in this folder. Empty if the pattern puts no table there. */
  public List<DeclaredKey> keysOf(S3Uri location) {
    List<String> path = location.top().foldersTo(location.child("file"));
    if (path.size() != depth()
        || !IntStream.range(0, path.size())
            .allMatch(n -> folders.get(n).matcher(path.get(n)).matches())) {
      return List.of();
    }
    return levelOfKey.entrySet().stream()
        .map(key -> new DeclaredKey(key.getKey(), null, null, key.getValue() - depth()))
        .toList();
  }

  @Override
  public List<TableFolder> tablesOf(S3Uri file) {
    return match(file).stream().toList();
  }

  @Override
  public String whyUnmatched() {
    return UNMATCHED;
  }

  public Optional<TableFolder> match(S3Uri file) {
    S3Uri bucket = file.top();
    List<String> path = new ArrayList<>(bucket.foldersTo(file));
    boolean endsAtFile = path.size() == folders.size() - 1 && namesFiles();
    boolean isByFile = endsAtFile && depth() == folders.size();
    if (endsAtFile) {
      path.add(file.name());
    }
    List<Matcher> matches =
        IntStream.range(0, Math.min(path.size(), folders.size()))
            .mapToObj(n -> folders.get(n).matcher(path.get(n)))
            .toList();
    if (path.size() < folders.size() || !matches.stream().allMatch(Matcher::matches)) {
      return Optional.empty();
    }
    Map<String, String> names = new HashMap<>();
    levelOfName.forEach((name, level) -> names.put(name, matches.get(level).group(name)));
    S3Uri named = bucket.child(String.join("/", path.subList(0, depth())) + "/");
    List<DeclaredKey> keys = new ArrayList<>();
    levelOfKey.forEach(
        (key, level) -> {
          // The key in a key=value folder overrides the pattern's.
          String name = PartitionValues.keyOf(path.get(level)).orElse(key);
          keys.add(new DeclaredKey(name, null, null, level - depth()));
        });
    String schema = names.getOrDefault("schema", named.parent().name());
    String table = requireNonNull(names.get("table"));
    return Optional.of(
        new TableFolder(
            new SourceTable(names.get("database"), schema, table),
            isByFile ? file.parent() : named,
            keys,
            isByFile));
  }

  @Override
  public String toString() {
    return text;
  }

  private PublishException invalid(String problem) {
    return ErrorCode.SETTING_INVALID.reject(
        "path_pattern '%s' %s. An example: dms/{database}/{schema}/{table}/{year}.", text, problem);
  }
}
