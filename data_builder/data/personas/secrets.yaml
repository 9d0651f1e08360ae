openapi: 3.0.3
info: {title: Secret storage, version: "1"}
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
          description: Logged in. The token is a JWT, signed with HS256
          content:
            application/json:
              schema: {type: object, required: [token], properties: {token: {type: string}}}
        "401": {description: Wrong username or password}
  /secrets/{username}:
    parameters:
      - {name: username, in: path, required: true, schema: {type: string}}
    put:
      summary: Store the user's secret, in place of any earlier one
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Secret"}
      responses:
        "200": {description: Stored}
        "400": {description: Invalid request}
        "401": {description: Not authorised}
    get:
      summary: Read the user's secret
      responses:
        "200":
          description: The secret, as it was stored
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Secret"}
        "401": {description: Not authorised}
        "404": {description: No secret is stored}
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
    Secret:
      type: object
      required: [secret]
      properties:
        secret: {type: string, maxLength: 1000}
