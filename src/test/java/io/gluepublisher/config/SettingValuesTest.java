package io.gluepublisher.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gluepublisher.common.Json;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SettingValuesTest {
  @ParameterizedTest
  @EnumSource(names = "LF_TAGS", mode = EnumSource.Mode.EXCLUDE)
  void onlyThePrefixedVariableIsRead(Setting setting) {
    assertThat(SettingValues.fromEnvironment(Map.of(setting.name(), "bare")).list(setting))
        .isEmpty();
    assertThat(
            SettingValues.fromEnvironment(Map.of("GLUE_PUBLISHER_" + setting.name(), "prefixed"))
                .list(setting))
        .containsExactly("prefixed");
  }

  @Test
  void textIsSplitAtItsCommasButAnItemOfAListIsNot() {
    SettingValues given =
        SettingValues.NONE
            .withFlags(
                Json.object()
                    .put("exclude_columns", "*.a, *.b")
                    .put("partition_key_types", "p=decimal(9, 2),n=int"))
            .withFields(Json.object().set("exclude_columns", Json.array(List.of("*.name, legal"))));

    assertThat(given.list(Setting.EXCLUDE_COLUMNS)).containsExactly("*.a", "*.b", "*.name, legal");
    assertThat(given.list(Setting.PARTITION_KEY_TYPES)).containsExactly("p=decimal(9, 2)", "n=int");
  }

  @Test
  void aDeploymentSettingInAnInvocationNamesThePrefixedVariable() {
    assertThatThrownBy(() -> SettingValues.NONE.withFields(Json.object().put("catalog_id", "1")))
        .hasMessageContaining("GLUE_PUBLISHER_CATALOG_ID");
  }
}
