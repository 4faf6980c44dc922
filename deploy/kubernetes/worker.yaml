apiVersion: apps/v1
kind: Deployment
metadata:
  name: starsieve
spec:
  replicas: 2
  strategy: { type: Recreate } # workers of different versions refuse to run side by side
  selector:
    matchLabels: { app: starsieve }
  template:
    metadata:
      labels: { app: starsieve }
    spec:
      enableServiceLinks: false # or the Service below would set STARSIEVE_PORT
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: worker
          image: starsieve
          args: [worker]
          envFrom:
            - configMapRef: { name: starsieve }
            - secretRef: { name: starsieve }
          ports:
            - { name: http, containerPort: 8600 }
          startupProbe: # on a new kind of CPU, the kernels are compiled again
            httpGet: { path: /healthz, port: http }
            periodSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: { cpu: "1", memory: 2Gi }
            limits: { memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            readOnlyRootFilesystem: true
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: tmp, emptyDir: { sizeLimit: 2Gi } }
---
apiVersion: v1
kind: Service
metadata:
  name: starsieve
spec:
  selector: { app: starsieve }
  ports:
    - { name: http, port: 8600, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: starsieve
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: starsieve }
