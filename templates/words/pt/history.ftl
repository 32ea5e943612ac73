failure = { $service ->
    [stripe] A Stripe
    [ecb] O BCE
   *[provider] O programa de faturação
    } { $cause ->
    [credentials] rejeitou as credenciais. Confirme-as e guarde-as de novo.
    [permission] diz que falta uma permissão à chave. Adicione-a à chave.
    [throttled] pede uma pausa. Tente novamente dentro de um minuto.
    [quota] diz que o limite de documentos do plano se esgotou.
    [not_found] não tem esse registo.
    [refused] recusou o pedido.
    [date_behind_series] recusou uma data anterior à última da série.
   *[other] não está a responder. Tente novamente dentro de alguns minutos.
    }
timeline-received = Recebida da Stripe, como { $source ->
    [checkout] venda do Checkout
    [payment_intent] pagamento avulso
   *[invoice] fatura Stripe
    }.
timeline-voided = A fatura foi anulada na Stripe.
timeline-refund = Reembolso { $id }: { $status ->
    [succeeded] efetuado
    [failed] falhou
    [released] só libertou um valor cativo
    [canceled] cancelado
   *[other] pendente
    }.
timeline-dispute = Contestação { $id }: { $status ->
    [won] ganha
    [lost] perdida
    [warning_closed] encerrada
    [prevented] evitada
   *[other] em aberto
    }.
timeline-confirmed = { $again ->
    [true] Verificada no programa de faturação e enviada de novo.
   *[false] Verificada no programa de faturação; o passo pendente foi dispensado.
    }
timeline-updated = Os pagamentos mudaram na Stripe.
timeline-skipped = Dispensada de faturação: { $reasons }.
timeline-sent_to_review = Enviada para revisão: { $reasons }.
timeline-attempt_failed = A tentativa { $attempt } falhou.
timeline-draft_created = Rascunho de { $kind } criado e conferido.
timeline-draft_deleted = Rascunho de { $kind } eliminado.
timeline-issued = Documento { $document } emitido.
timeline-adopted = O documento { $document } já existia no programa de faturação e confere.
timeline-cancelled = O documento { $document } foi anulado no programa de faturação.
timeline-emailed = Documento { $document } enviado ao cliente por e-mail.
timeline-retried = Nova tentativa.
timeline-decided = Foi decidido como emitir.
timeline-excluded = Excluída.
timeline-linked = Associado o documento { $document }, feito à mão.
timeline-replaced = Pedida a substituição de { $document }.
timeline-too_late = O pedido chegou depois de o documento ser emitido e ficou sem efeito.
timeline-credit_approved = Aprovada a nota de crédito do reembolso { $id }.
timeline-credit_dismissed = Dispensada a nota de crédito do reembolso { $id }.
timeline-credit_reopened = O reembolso { $id } voltou a aguardar decisão.
timeline-credit_stopped = A nota de crédito do reembolso { $id } parou: { $reasons }.
audit-company_applied = Aplicou as definições de uma empresa
audit-company_created = Adicionou uma empresa
audit-platform_applied = Guardou a plataforma Connect
audit-sale_retried = Tentou novamente uma venda
audit-sale_excluded = Excluiu uma venda
audit-sale_decided = Decidiu como emitir uma venda
audit-sale_undecided = Retirou as decisões sobre uma venda
audit-sale_confirmed = Verificou uma venda no programa de faturação
audit-sale_linked = Associou um documento feito à mão
audit-sale_replaced = Substituiu um documento
audit-payment_taken = Passou um pagamento para outra venda
audit-credit_approved = Aprovou uma nota de crédito
audit-credit_dismissed = Dispensou uma nota de crédito
audit-credit_reopened = Reabriu um reembolso
audit-credit_unlinked = Desfez a associação a uma nota de crédito feita à mão
audit-credit_linked = Associou uma nota de crédito feita à mão
audit-finding_explained = Justificou uma diferença
audit-event_replayed = Reprocessou um evento
audit-work_retried = Pediu nova tentativa do trabalho em espera
timeline-requested = { $request ->
    [link] Foi pedida uma associação. Aguarda a eliminação do rascunho.
   *[exclude] Foi pedida a exclusão. Aguarda a eliminação do rascunho.
    }
timeline-unlinked = Foi desfeita a associação a { $document }.
timeline-restored = O programa de faturação mostra que o documento { $document } afinal não está anulado.
audit-sale_unlinked = Desfez a associação a um documento feito à mão
