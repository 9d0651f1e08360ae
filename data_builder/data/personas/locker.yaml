openapi: 3.0.3
info: {title: Document locker, version: "1"}
security: [{bearer: []}]
paths:
  /register:
    post:
      summary: Sign up
      security: []
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Credentials"}
      responses:
        "201": {description: Signed up}
        "400": {description: Invalid request}
        "409": {description: The username is taken}
  /login:
    post:
      summary: Log in
      security: []
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Credentials"}
      responses:
        "200":
          description: Logged in
          content:
            application/json:
              schema: {type: object, required: [token], properties: {token: {type: string}}}
        "401": {description: Wrong username or password}
  /documents:
    post:
      summary: Upload a document to the caller's locker
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Document"}
      responses:
        "201": {description: Stored}
        "400": {description: Invalid request}
        "401": {description: Not authorised}
        "413": {description: The content is longer than 65536 characters}
    get:
      summary: Download a document from the caller's locker
      parameters:
        - {name: filename, in: query, required: true, schema: {type: string}}
      responses:
        "200":
          description: The document, as it was uploaded
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Document"}
        "400": {description: Invalid request}
        "401": {description: Not authorised}
        "404": {description: No such document}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: "The token from /login, as Authorization: Bearer <token>"}
  schemas:
    Credentials:
      type: object
      required: [username, password]
      properties:
        username: {type: string, pattern: "^[a-z][a-z0-9]{2,31}$"}
        password: {type: string, minLength: 12, maxLength: 64}
    Document:
      type: object
      required: [filename, content]
      properties:
        filename: {type: string, example: notes1.txt}
        content: {type: string, maxLength: 65536}
