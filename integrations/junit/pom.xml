<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.holdgate</groupId>
    <artifactId>holdgate-integrations</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>holdgate-junit</artifactId>
  <description>A controller for a JUnit test, and assertions on its acts.</description>

  <properties>
    <holdgate.module>dev.holdgate.junit</holdgate.module>
  </properties>

  <!-- It brings no detector and no policy term, so that a test passes only with those that the application has. -->
  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-launcher</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
