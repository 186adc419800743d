package io.gluepublisher.stack;

import static io.gluepublisher.fixtures.LooseJson.fields;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.fixtures.ManualPage;
import io.gluepublisher.fixtures.SourceActions;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every AWS call in the source names its IAM action in a string literal. */
class IamRoleTest {

  private static final List<String> DROPS =
      List.of("glue:DeleteTable", "glue:DeleteDatabase", "glue:GetUserDefinedFunctions");
  private static final String KEY = "arn:aws:kms:us-east-1:123456789012:key/";
  private static final String ROLE = "arn:aws:iam::210987654321:role/";
  private static final String BUS = "arn:aws:events:us-east-1:123456789012:event-bus/lake";
  private static final String SECRET =
      "arn:aws:secretsmanager:us-east-1:123456789012:secret:lake-a1B2c3";

  private final Template plain = new Template(Map.of());
  private final Template inVpc =
      new Template(Map.of("VpcSubnetIds", "subnet-0a,subnet-0b", "VpcSecurityGroupIds", "sg-0c"));
  private final Template full =
      full(Template.SOURCE.requiredAt("/Parameters/AllowDrop/Default").asText());

  private static Template full(String allowDrop) {
    return new Template(
        Map.of(
            "ExportPrefix",
            "exports/",
            "DatabasePrefix",
            "lake_",
            "CatalogId",
            "210987654321",
            "AuthSecretArn",
            SECRET,
            "AssumedRoleArns",
            ROLE + "Read," + ROLE + "Publish",
            "DecryptKeyArns",
            KEY + "1," + KEY + "2",
            "CatalogKeyArn",
            KEY + "3",
            "EventBusArn",
            BUS,
            "AllowDrop",
            allowDrop,
            "AllowTagging",
            allowDrop));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theRoleAllowsTheCallsInTheSourceAndNoOthers(boolean allowDrop) throws IOException {
    Set<String> needed = SourceActions.all();
    assertThat(needed).containsAll(DROPS);
    if (!allowDrop) {
      needed.removeAll(DROPS);
      needed.removeAll(List.of("glue:GetDatabase", "lakeformation:AddLFTagsToResource"));
    }
    // Every identity may ask who it is.
    needed.remove("sts:GetCallerIdentity");
    // Glue can authorise a batch as the action on one partition.
    needed.addAll(needed.stream().map(action -> action.replace("glue:Batch", "glue:")).toList());
    // What Lambda, and the services that hold encrypted data, do in the function's name.
    needed.addAll(
        List.of(
            "logs:CreateLogStream",
            "logs:PutLogEvents",
            "sqs:SendMessage",
            "kms:Decrypt",
            "kms:Encrypt",
            "kms:GenerateDataKey"));

    assertThat(actions(full(Boolean.toString(allowDrop))))
        .containsExactlyInAnyOrderElementsOf(needed);
    assertThat(full.properties("PublishRole").has("ManagedPolicyArns")).isFalse();
    assertThat(full.properties("PublishFunction").get("Role").asText())
        .isEqualTo("publishrole.arn");
  }

  @Test
  void theManualListsEveryActionAndNoOther() {
    Template streaming = new Template(Map.of("PublishOnFiles", "true"));

    assertThat(ManualPage.read("docs/stack.md").section("IAM").names())
        .hasSameElementsAs(
            Stream.of(full("true"), inVpc, streaming)
                .flatMap(template -> actions(template).stream())
                .toList());
  }

  @Test
  void onlyAllowDropLetsTheRoleDrop() {
    String glue = "arn:aws:glue:us-east-1:210987654321:";

    assertThat(actions(full)).noneMatch(it -> it.matches("glue:.*Delete(Table|Database).*"));
    assertThat(
            statements(full("true"))
                .filter(it -> texts(it.get("Action")).anyMatch(DROPS::contains)))
        .singleElement()
        .satisfies(
            it -> {
              assertThat(texts(it.get("Action"))).containsAll(DROPS);
              assertThat(texts(it.get("Resource")))
                  .containsExactly(
                      glue + "catalog",
                      glue + "database/lake_*",
                      glue + "table/lake_*/*",
                      glue + "userDefinedFunction/lake_*/*");
            });
  }

  @Test
  void onlyTheMetadataBucketCanBeWritten() {
    assertThat(resources("s3:PutObject")).containsExactly("metadatabucket.arn/*");
    assertThat(resources("s3:DeleteObject")).containsExactly("metadatabucket.arn/*");
  }

  @Test
  void readingKeepsToThePrefix() {
    assertThat(resources("s3:GetObject"))
        .containsOnly("arn:aws:s3:::lake/exports/*", "metadatabucket.arn", "metadatabucket.arn/*");
    assertThat(resources("s3:GetObjectVersion")).containsExactly("arn:aws:s3:::lake/exports/*");
    assertThat(
            allowing("s3:ListBucket")
                .map(
                    it ->
                        texts(it.get("Resource")).findFirst().orElseThrow()
                            + " "
                            + it.at("/Condition/StringLike/s3:prefix").asText("*")))
        .containsExactly("arn:aws:s3:::lake exports/*", "metadatabucket.arn *");
  }

  @Test
  void glueKeepsToTheDatabasePrefixInTheCatalogsAccount() {
    String glue = "arn:aws:glue:us-east-1:210987654321:";
    assertThat(actions(full))
        .filteredOn(action -> action.startsWith("glue:"))
        .allSatisfy(
            action ->
                assertThat(resources(action))
                    .containsExactly(
                        glue + "catalog",
                        glue + "database/lake_*",
                        glue + "table/lake_*/*",
                        glue + "userDefinedFunction/lake_*/*"));
  }

  @Test
  void keysSecretsRolesAndBusesAreAllowedOnlyWhenNamed() {
    assertThat(actions(plain)).allMatch(action -> action.matches("(s3|glue|logs|sqs):.*"));
    assertThat(resources("secretsmanager:GetSecretValue")).containsExactly(SECRET);
    assertThat(resources("sts:AssumeRole")).containsExactly(ROLE + "Read", ROLE + "Publish");
    assertThat(resources("events:PutEvents")).containsExactly(BUS);
    assertThat(resources("kms:Decrypt")).containsExactly(KEY + "1", KEY + "2", KEY + "3");
    assertThat(resources("kms:Encrypt")).containsExactly(KEY + "3");
  }

  @Test
  void theMetadataKeyCanBeUsedToWrite() {
    assertThat(statements(new Template(Map.of("MetadataKeyArn", KEY + "4"))))
        .filteredOn(it -> it.get("Resource").asText().equals(KEY + "4"))
        .flatMap(it -> texts(it.get("Action")).toList())
        .containsExactly("kms:Decrypt", "kms:GenerateDataKey");
  }

  @Test
  void aVpcComesWithTheRightsThatLambdaAsksFor() {
    assertThat(inVpc.properties("PublishFunction").get("VpcConfig"))
        .isEqualTo(fields("SubnetIds: ['subnet-0a', 'subnet-0b'], SecurityGroupIds: ['sg-0c']"));
    assertThat(statements(inVpc))
        .filteredOn(it -> it.get("Resource").asText().equals("*"))
        .flatMap(it -> texts(it.get("Action")).toList())
        .containsExactlyInAnyOrder(
            "ec2:CreateNetworkInterface",
            "ec2:DescribeNetworkInterfaces",
            "ec2:DescribeSubnets",
            "ec2:DeleteNetworkInterface",
            "ec2:AssignPrivateIpAddresses",
            "ec2:UnassignPrivateIpAddresses");
    assertThat(plain.properties("PublishFunction").has("VpcConfig")).isFalse();
  }

  @Test
  void halfAVpcSettingIsNotIgnored() {
    assertThat(List.of(Map.of("VpcSubnetIds", "subnet-0a"), Map.of("VpcSecurityGroupIds", "sg-0c")))
        .allMatch(half -> new Template(half).properties("PublishFunction").has("VpcConfig"));
  }

  @Test
  void everyRoleHasTheBoundaryIfOneIsGiven() {
    String boundary = "arn:aws:iam::123456789012:policy/teams/Boundary";

    assertThat(roles(new Template(Map.of("PermissionsBoundaryArn", boundary))))
        .isNotEmpty()
        .allMatch(role -> role.path("PermissionsBoundary").asText().equals(boundary));
    assertThat(roles(plain)).noneMatch(role -> role.has("PermissionsBoundary"));
  }

  /** SAM makes a role for each of its resources that names none. */
  private static List<JsonNode> roles(Template template) {
    return Stream.of("AWS::IAM::Role", "AWS::Serverless::StateMachine", "AWS::Serverless::Function")
        .flatMap(type -> template.all(type).stream())
        .filter(resource -> !resource.has("Role"))
        .toList();
  }

  private List<String> resources(String action) {
    return allowing(action).flatMap(statement -> texts(statement.get("Resource"))).toList();
  }

  private Stream<JsonNode> allowing(String action) {
    return statements(full).filter(it -> texts(it.get("Action")).anyMatch(action::equals));
  }

  private static List<String> actions(Template template) {
    return statements(template).flatMap(it -> texts(it.get("Action"))).distinct().toList();
  }

  static Stream<JsonNode> statements(Template template) {
    return documents(template)
        .flatMap(policy -> policy.required("Statement").valueStream())
        .filter(statement -> statement.get("Effect").asText().equals("Allow"));
  }

  /** All the inline policies of the function's role. */
  static Stream<JsonNode> documents(Template template) {
    return Stream.concat(
            template.properties("PublishRole").get("Policies").valueStream(),
            template.all("AWS::IAM::Policy").stream()
                .filter(policy -> policy.at("/Roles/0").asText().equals("publishrole")))
        .map(policy -> policy.get("PolicyDocument"));
  }

  static Stream<String> texts(JsonNode oneOrMany) {
    return (oneOrMany.isArray() ? oneOrMany.valueStream() : Stream.of(oneOrMany))
        .map(JsonNode::asText);
  }
}
