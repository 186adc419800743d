package io.gluepublisher.config;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.gluepublisher.common.Json;
import io.gluepublisher.error.ErrorCode;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The settings before they are bound, as one tree of texts and lists of texts. A later layer
 * overrides the earlier ones, except that {@code exclude_columns} adds up, so that no caller can
 * uncover a column.
 *
 * @param explicit those from a flag or a field, which outrank the routes file
 */
public record SettingValues(ObjectNode tree, Set<Setting> explicit) {
  public static final SettingValues NONE = new SettingValues(Json.object(), Set.of());

  /** A comma, unless it is the one in {@code decimal(9,2)}. */
  private static final Pattern SEPARATOR =
      Pattern.compile(",(?!(?<=\\(\\s{0,9}[0-9]{1,9}\\s{0,9},)\\s*[0-9]+\\s*\\))");

  public static SettingValues fromEnvironment(Map<String, String> environment) {
    ObjectNode layer = Json.object();
    Stream.of(Setting.values())
        .filter(setting -> setting != Setting.LF_TAGS)
        .forEach(setting -> layer.put(setting.toString(), environment.get(setting.variable())));
    return NONE.under(layer);
  }

  /** Adds the fields of a direct invocation. */
  public SettingValues withFields(ObjectNode fields) {
    for (Map.Entry<String, JsonNode> field : fields.properties()) {
      JsonNode value = field.getValue();
      Setting setting = Setting.named(field.getKey()).orElse(null);
      if (setting == null) {
        throw ErrorCode.SETTING_INVALID.reject(
            "'%s' is not a setting. An invocation can give %s.",
            field.getKey(), Stream.of(Setting.values()).filter(Setting::isPerInvocation).toList());
      }
      if (!setting.isPerInvocation()) {
        throw ErrorCode.SETTING_INVALID.reject(
            "%s cannot be given in an invocation. Set %s.",
            setting,
            setting == Setting.LF_TAGS
                ? "it in the routes file"
                : "the function's variable " + setting.variable());
      }
      if (setting.isSwitch() && value.isTextual() && value.asText().isBlank()) {
        throw setting.invalid(value.asText());
      }
    }
    return withFlags(fields);
  }

  public SettingValues withFlags(ObjectNode flags) {
    return new SettingValues(
        merged(flags, setting -> true),
        Stream.of(Setting.values())
            .filter(setting -> explicit.contains(setting) || flags.hasNonNull(setting.toString()))
            .collect(toSet()));
  }

  /** Adds a layer that flags and fields outrank. */
  SettingValues under(ObjectNode layer) {
    return new SettingValues(
        merged(layer, setting -> !explicit.contains(setting) || setting == Setting.EXCLUDE_COLUMNS),
        explicit);
  }

  SettingValues withoutExplicit() {
    return new SettingValues(
        tree.deepCopy().remove(explicit.stream().map(Setting::toString).toList()), Set.of());
  }

  /**
   * A null leaves a setting as it is. A blank unsets it, as that is how a template passes a
   * parameter that was left out.
   */
  private ObjectNode merged(ObjectNode layer, Predicate<Setting> counts) {
    ObjectNode all = tree.deepCopy();
    for (Setting setting : Setting.values()) {
      String name = setting.toString();
      if (layer.hasNonNull(name) && counts.test(setting)) {
        List<String> items =
            Stream.concat(
                    setting == Setting.EXCLUDE_COLUMNS ? list(setting).stream() : Stream.empty(),
                    itemsOf(setting, layer.get(name)))
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .collect(
                    toCollection(setting == Setting.LF_TAGS ? ArrayList::new : LinkedHashSet::new))
                .stream()
                .toList();
        if (items.isEmpty()) {
          all.remove(name);
        } else {
          all.set(name, setting.isList() ? Json.array(items) : TextNode.valueOf(items.get(0)));
        }
      }
    }
    return all;
  }

  static Stream<String> itemsOf(Setting setting, JsonNode value) {
    if (setting == Setting.SHARD && value.size() == 2 && value.has("index") && value.has("count")) {
      return Stream.of(value.get("index").asText() + "/" + value.get("count").asText());
    }
    if (setting.isList() && value.isArray() && value.valueStream().allMatch(JsonNode::isTextual)) {
      return value.valueStream().map(JsonNode::asText);
    }
    if (value.isContainerNode()) {
      throw setting.invalid(Json.text(value));
    }
    return setting.isList() ? SEPARATOR.splitAsStream(value.asText()) : Stream.of(value.asText());
  }

  /** A list's items, or the one value. */
  List<String> list(Setting setting) {
    JsonNode value = tree.path(setting.toString());
    return value.isTextual()
        ? List.of(value.asText())
        : value.valueStream().map(JsonNode::asText).toList();
  }
}
