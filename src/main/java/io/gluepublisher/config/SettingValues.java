package io.gluepublisher.config;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.common.Json;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The settings before they are parsed: one text for each, or a list's items. Values that are added
 * later override earlier ones, except that {@code exclude_columns} adds up, so that no caller can
 * uncover a column.
 *
 * @param explicit those from a flag or a field, which outrank the routes file
 */
public record SettingValues(Map<Setting, List<String>> values, Set<Setting> explicit) {
  public static final SettingValues NONE = new SettingValues(Map.of(), Set.of());

  /** A comma, unless it is the one in {@code decimal(9,2)}. */
  private static final Pattern SEPARATOR =
      Pattern.compile(",(?!(?<=\\(\\s{0,9}[0-9]{1,9}\\s{0,9},)\\s*[0-9]+\\s*\\))");

  /** A blank variable is unset, as that is how a template passes a parameter that was left out. */
  public static SettingValues fromEnvironment(Map<String, String> environment) {
    Map<Setting, List<String>> given = new EnumMap<>(Setting.class);
    for (Setting setting : Setting.values()) {
      given.put(setting, itemsOf(setting, environment.getOrDefault(setting.variable(), "")));
    }
    return NONE.withUnlessExplicit(given);
  }

  /** A setting that is given as one text. */
  static List<String> itemsOf(Setting setting, String text) {
    return setting.isList() ? List.of(SEPARATOR.split(text)) : List.of(text);
  }

  /** Adds flags. */
  public SettingValues withFlags(Map<Setting, String> flags) {
    Map<Setting, List<String>> given = new EnumMap<>(Setting.class);
    flags.forEach((setting, text) -> given.put(setting, itemsOf(setting, text)));
    return with(given);
  }

  SettingValues with(Map<Setting, List<String>> given) {
    return new SettingValues(
        merged(given), Stream.concat(explicit.stream(), given.keySet().stream()).collect(toSet()));
  }

  SettingValues withoutExplicit() {
    Map<Setting, List<String>> others = new HashMap<>(values);
    others.keySet().removeAll(explicit);
    return new SettingValues(others, Set.of());
  }

  SettingValues withUnlessExplicit(Map<Setting, List<String>> given) {
    Map<Setting, List<String>> others = new HashMap<>(given);
    others
        .keySet()
        .removeIf(setting -> explicit.contains(setting) && setting != Setting.EXCLUDE_COLUMNS);
    return new SettingValues(merged(others), explicit);
  }

  private Map<Setting, List<String>> merged(Map<Setting, List<String>> given) {
    Map<Setting, List<String>> all = new EnumMap<>(Setting.class);
    all.putAll(values);
    given.forEach(
        (setting, items) ->
            all.put(
                setting,
                Stream.concat(
                        setting == Setting.EXCLUDE_COLUMNS
                            ? list(setting).stream()
                            : Stream.empty(),
                        items.stream())
                    .map(String::strip)
                    .filter(item -> !item.isEmpty())
                    .distinct()
                    .toList()));
    return all;
  }

  /** Adds the fields of a direct invocation. A null leaves a setting as it is. */
  public SettingValues withFields(Map<String, JsonNode> fields) {
    Map<Setting, List<String>> given = new EnumMap<>(Setting.class);
    fields.forEach(
        (name, value) -> {
          Setting setting = invocationSetting(name);
          if (setting.isSwitch() && value.isTextual() && value.asText().isBlank()) {
            throw invalid(setting, value.asText(), "true or false");
          }
          if (!value.isNull()) {
            given.put(setting, itemsOf(setting, value));
          }
        });
    return with(given);
  }

  private static Setting invocationSetting(String name) {
    for (Setting setting : Setting.values()) {
      if (setting.toString().equals(name)) {
        if (setting.isPerInvocation()) {
          return setting;
        }
        throw ErrorCode.SETTING_INVALID.reject(
            "%s cannot be given in an invocation. Set the function's variable %s.",
            setting, setting.variable());
      }
    }
    throw ErrorCode.SETTING_INVALID.reject(
        "'%s' is not a setting. An invocation can give %s.",
        name, Stream.of(Setting.values()).filter(Setting::isPerInvocation).toList());
  }

  private static List<String> itemsOf(Setting setting, JsonNode value) {
    if (setting == Setting.SHARD && value.size() == 2 && value.has("index") && value.has("count")) {
      return List.of(value.get("index").asText() + "/" + value.get("count").asText());
    }
    if (setting.isList() && value.isArray() && value.valueStream().allMatch(JsonNode::isTextual)) {
      return value.valueStream().map(JsonNode::asText).toList();
    }
    if (value.isContainerNode()) {
      String expected =
          setting == Setting.SHARD ? "{\"index\": 0, \"count\": 8}" : "a single value";
      throw invalid(setting, Json.text(value), expected);
    }
    return itemsOf(setting, value.asText());
  }

  Optional<String> text(Setting setting) {
    return Optional.of(String.join(",", list(setting))).filter(text -> !text.isEmpty());
  }

  @Nullable String textOrNull(Setting setting) {
    return text(setting).orElse(null);
  }

  /** Parses a setting. The parser returns empty for an invalid value. */
  <T> Optional<T> parsed(Setting setting, String expected, Function<String, Optional<T>> parser) {
    return text(setting)
        .map(text -> parser.apply(text).orElseThrow(() -> invalid(setting, text, expected)));
  }

  /** One of the choices, named in any case. */
  <T> Optional<T> choice(Setting setting, List<T> choices) {
    String names = choices.stream().map(Object::toString).collect(joining(", "));
    return parsed(
        setting,
        names.replaceFirst(", (?=[^,]*$)", " or "),
        text -> choices.stream().filter(each -> each.toString().equalsIgnoreCase(text)).findAny());
  }

  /** The constants that a list names, in any case. */
  <E extends Enum<E>> Set<E> constants(Setting setting, E[] all, String expected) {
    return list(setting).stream()
        .map(
            name ->
                Stream.of(all)
                    .filter(each -> each.name().equalsIgnoreCase(name))
                    .findAny()
                    .orElseThrow(() -> invalid(setting, name, expected)))
        .collect(toSet());
  }

  boolean isOn(Setting setting) {
    String text = text(setting).orElse(String.valueOf(setting == Setting.VERIFY_FILES));
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "1", "yes", "on" -> true;
      case "false", "0", "no", "off" -> false;
      default -> throw invalid(setting, text, "true or false");
    };
  }

  List<String> list(Setting setting) {
    return values.getOrDefault(setting, List.of());
  }

  List<Glob> globs(Setting setting) {
    return list(setting).stream().map(Glob::new).toList();
  }

  S3Uri folder(Setting setting, String text) {
    return S3Uri.parse(text)
        .map(S3Uri::asFolder)
        .orElseThrow(() -> invalid(setting, text, "a folder such as s3://bucket/path/"));
  }

  static PublishException invalid(Setting setting, String text, String expected) {
    return ErrorCode.SETTING_INVALID.reject("%s is '%s'. It must be %s.", setting, text, expected);
  }
}
